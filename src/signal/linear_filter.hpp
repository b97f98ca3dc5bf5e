#pragma once

#include <optional>

#include "abreast/signal/filter.hpp"
#include "signal/bank.hpp"
#include "signal/call.hpp"
#include "signal/iir/recursion.hpp"

namespace abreast::signal {

/// The checked coefficients of `sosfilt` or `lfilter`.
struct Filter::Prepared {
  static Prepared from_sections(const View& sos, Stream stream);
  static Prepared from_polynomials(const View& b, const View& a, Stream stream);

  /// With `keeps_state`, gives `zf` even without `zi`.
  Filtered apply(const View& x, int axis, const std::optional<View>& zi, bool keeps_state,
                 const Execution& execution) const;

  /// For a result of this shape and type.
  Recipe recipe(const Shape& shape, DType dtype) const;
  /// The cascade itself if all channels share it, and else one for each channel in `spread`.
  const Cascade& cascade_for(const Shape& channels, Cascade& spread) const;

  bool has_sections = false;
  Shape batch;
  Cascade cascade;
  /// Takes the place of the cascade's values if no denominator has more than its first term.
  std::optional<TapBank> taps;
};

using LinearFilter = Filter::Prepared;

}  // namespace abreast::signal
