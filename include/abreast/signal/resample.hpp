// FIR filters that change the sample rate. signal.hpp says what signals and taps may be.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <variant>

#include "abreast/core.hpp"
#include "abreast/signal/window.hpp"

namespace abreast::signal {

/// The largest `up` and `down`.
inline constexpr std::int64_t max_factor = std::int64_t{1} << 31;
/// The most that `down` may exceed `up` by, where the filter is designed for the ratio.
inline constexpr std::int64_t max_decimation = 100'000;

/// What lies outside a signal, by the names that SciPy's `upfirdn` has. These are NumPy's, so
/// `reflect` here is an image's `mirror`.
enum class Extension {
  constant,
  symmetric,
  reflect,
  edge,
  wrap,
  smooth,
  antisymmetric,
  antireflect,
  line,
  // Only for `resample_poly`, which takes them from each channel first and adds them back.
  mean,
  median,
  maximum,
  minimum
};

Extension parse_extension(std::string_view name);

struct UpfirdnOptions {
  View h;  ///< (..., taps).
  std::int64_t up = 1;
  std::int64_t down = 1;
  int axis = -1;
  Extension mode = Extension::constant;
  double cval = 0;
};

/// Puts `up - 1` zeros after each sample, convolves with `h`, and keeps every `down`-th result.
Array upfirdn(const View& x, const UpfirdnOptions& options, const Execution& execution = {});

/// The window of a low-pass filter that is designed for the ratio, or else the filter's own taps.
using ResamplingFilter = std::variant<Window, View>;

struct ResampleOptions {
  std::int64_t up = 0;
  std::int64_t down = 0;
  int axis = 0;
  ResamplingFilter window = Window{Window::Kind::kaiser, 5};
  Extension padtype = Extension::constant;
  double cval = 0;
};

/// Gives ceil(length * up / down) samples, the first at the time of the signal's first.
Array resample_poly(const View& x, const ResampleOptions& options, const Execution& execution = {});

enum class FilterType { iir, fir };

FilterType parse_filter_type(std::string_view name);

struct DecimateOptions {
  std::int64_t q = 0;
  std::optional<int> n = {};  ///< The order: 8 for `iir`, 20 q for `fir`.
  FilterType ftype = FilterType::iir;
  int axis = -1;
  bool zero_phase = true;
};

/// Removes what would alias, and keeps every `q`-th sample.
Array decimate(const View& x, const DecimateOptions& options, const Execution& execution = {});

struct ResamplerOptions {
  std::int64_t up = 0;
  std::int64_t down = 0;
  int axis = 0;
  ResamplingFilter window = Window{Window::Kind::kaiser, 5};
};

/// `resample_poly` for a signal that arrives in blocks: the results, joined, have the same bits.
/// Blocks may have any length, but the same channels and type. One thread may use it at a time; a
/// copy goes on separately.
class Resampler {
 public:
  struct State {
    Array recent;            ///< The last samples, with time on `axis`.
    std::int64_t taken = 0;  ///< How many there have been.
  };

  /// Copies any taps.
  explicit Resampler(const ResamplerOptions& options);

  /// Gives the results that `block` completes. If this throws, the state is as it was.
  Array operator()(const View& block, const Execution& execution = {});
  /// Ends the signal: gives its last results, where the last block lived, and resets.
  Array flush(const Execution& execution = {});
  void reset();

  /// A host copy of the state. Nothing before the first block.
  std::optional<State> state() const;
  /// Takes the `state()` of a resampler with the same options.
  void restore(const State& state);

  struct Prepared;

 private:
  std::shared_ptr<const Prepared> prepared_;
  int axis_;
  std::optional<State> state_;
};

}  // namespace abreast::signal
