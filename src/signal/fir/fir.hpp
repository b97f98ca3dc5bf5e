// A FIR filter with a change of rate:  y[m] = sum over n of h[m down + delay - n up] x[n].
#pragma once

#include <optional>
#include <span>

#include "abreast/signal/resample.hpp"
#include "core/launch.hpp"
#include "signal/lines.hpp"

namespace abreast::signal {

/// Rounds towards minus infinity.
ABREAST_PORTABLE Index floor_div(Index value, Index divisor) {
  return (value >= 0 ? value : value - divisor + 1) / divisor;
}

/// Which samples and taps make each result.
struct Ratio {
  /// A result has h[phase] for its `last` sample, h[phase + up] for the one before, and so on.
  struct Place {
    Index last;
    Index phase;
  };

  Index up = 1;
  Index down = 1;
  Index taps = 1;
  Index delay = 0;

  /// Without the product of `result` and `down`, which may overflow.
  ABREAST_PORTABLE Place place(Index result) const {
    const Index periods = floor_div(result, up);
    const Index rest = (result - periods * up) * down + delay;
    return {periods * down + rest / up, rest % up};
  }
  /// The place of a result that lies `stride` further on, where `stride` is from `stride_of`.
  ABREAST_PORTABLE Place advanced(const Place& from, const Place& stride) const {
    const bool wraps = from.phase + stride.phase >= up;
    return {from.last + stride.last + (wraps ? 1 : 0),
            from.phase + stride.phase - (wraps ? up : 0)};
  }
  ABREAST_PORTABLE Place stride_of(Index results) const {
    return {results * down / up, results * down % up};
  }
  ABREAST_PORTABLE Index first(const Place& place) const {
    return place.last + 1 - (taps - place.phase + up - 1) / up;
  }
  /// The most samples that one result takes.
  ABREAST_PORTABLE Index reach() const { return ceil_div(taps, up); }
};

struct Fir {
  Ratio ratio;
  Index filters = 1;  ///< One for all channels, or one for each.
  /// By filter. Without them, the filter is the low-pass that `window` makes for the ratio.
  std::span<const double> real_taps = {};
  std::span<const double> imaginary_taps = {};
  Window window = {};

  /// SciPy's design for `resample_poly`. The factors must have no common divisor.
  static Fir low_pass(Index up, Index down, const Window& window);

  bool is_designed() const { return real_taps.empty(); }
  double cpu_ns_per_result() const;
};

struct FirJob {
  Lines source;
  Lines target;
  Index first_result = 0;  ///< The number of the target's first sample.
  Index first_sample = 0;  ///< And of the source's.
  Extension extension = Extension::constant;
  double fill = 0;
};

/// The source may have any type and layout, but must not overlap the target.
void run_fir(const Fir& fir, const FirJob& job, const Launch& launch);

}  // namespace abreast::signal
