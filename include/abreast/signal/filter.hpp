// Recursive filters. signal.hpp says what signals and coefficients may be.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "abreast/core.hpp"

namespace abreast::signal {

/// The most sections in a cascade, and so the highest order of a design.
inline constexpr int max_sections = 1024;
inline constexpr int max_order = 2 * max_sections;

/// Of b and a in `lfilter`, if it has feedback.
inline constexpr int max_polynomial_order = 1 << 20;

struct Filtered {
  Array y;  ///< The one result that `Execution::out` takes.
  /// The final state, if `zi` was given: float64 or complex128, where the signal lives.
  Array zf;
};

struct SosfiltOptions {
  View sos;  ///< (..., sections, 6): b0, b1, b2, 1, a1, a2.
  int axis = -1;
  /// (sections, ...), where the rest is the signal's shape with 2 at `axis`. On any device.
  std::optional<View> zi = {};
};

Filtered sosfilt(const View& x, const SosfiltOptions& options, const Execution& execution = {});

struct LfilterOptions {
  View b;  ///< (..., coefficients).
  View a;
  int axis = -1;
  /// The signal's shape with the order at `axis`; its other extents may be 1. On any device.
  std::optional<View> zi = {};
};

Filtered lfilter(const View& x, const LfilterOptions& options, const Execution& execution = {});

enum class EdgePadding { odd, even, constant, none };

EdgePadding parse_edge_padding(std::string_view name);

struct SosfiltfiltOptions {
  View sos;
  int axis = -1;
  EdgePadding padtype = EdgePadding::odd;
  std::optional<std::int64_t> padlen = {};  ///< By default, three times the filter's length.
};

/// Filters forwards and then backwards, which leaves the phase alone.
Array sosfiltfilt(const View& x, const SosfiltfiltOptions& options,
                  const Execution& execution = {});

/// A filter that carries its state from one block of a signal to the next. Blocks may have any
/// length, but the same channels. One thread may use it at a time; a copy goes on separately.
class Filter {
 public:
  // Both copy the coefficients and `zi`. Without `zi` the filter starts at rest.
  explicit Filter(const SosfiltOptions& options);
  explicit Filter(const LfilterOptions& options);

  /// If this throws, the state is as it was.
  Array operator()(const View& block, const Execution& execution = {});

  /// A host copy of the state, as `zi` takes it. Nothing while the filter has none.
  std::optional<Array> state() const;
  /// Brings the filter to rest, ready for any channels.
  void reset();

  struct Prepared;

 private:
  std::shared_ptr<const Prepared> prepared_;
  int axis_;
  std::optional<Array> state_;
  std::optional<Shape> channels_;  ///< Of the blocks so far.
};

}  // namespace abreast::signal
