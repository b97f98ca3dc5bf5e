// The arithmetic of dot.hpp.
#pragma once

#include "lanes/lanes.hpp"
#include "signal/fir/dot.hpp"
#include "signal/fir/extended_line.hpp"
#include "signal/types.hpp"

namespace abreast::inline ABREAST_TARGET {

/// The taps of one result.
template <class T, bool Interpolated>
class PhaseTaps {
 public:
  static constexpr int degree = Interpolated ? signal::tap_degree<T> : 0;

  ABREAST_INLINE PhaseTaps(const signal::DotLayout& layout, const T* taps, Index phase)
      : length_(layout.length) {
    if constexpr (Interpolated) {
      const signal::DotLayout::Range& range =
          layout.ranges[phase < layout.ranges[1].first_phase ? 0 : 1];
      const double position =
          (static_cast<double>(phase - range.first_phase) + 0.5) * range.segments_per_phase;
      const auto segment = static_cast<int>(position);
      row_ = taps + (range.first_row + segment * (degree + 1)) * length_;
      offset_ = static_cast<T>(position - (segment + 0.5));
    } else {
      row_ = taps + std::min(phase, layout.last_row) * length_;
    }
  }

  template <class L>
  ABREAST_INLINE L lanes_at(Index index) const {
    return evaluate<L>(
        index, [](const T* at) ABREAST_INLINE_LAMBDA { return load<L>(at); },
        [&](L higher, L term)
            ABREAST_INLINE_LAMBDA { return fma(higher, splat<L>(offset_), term); });
  }

  /// For a result that came out as NaN.
  ABREAST_COLD static T exact(const signal::FirJob& job, const signal::Ratio& ratio,
                              const signal::DotLayout& layout, const T* taps, Index line,
                              const signal::Ratio::Place place) {
    const PhaseTaps own(layout, taps, place.phase);
    return ExtendedLine<T>(job, line).exact_sum(ratio, place, [&](Index sample) {
      return own.template evaluate<T>(
          layout.length - 1 - (place.last - sample), [](const T* at) { return *at; },
          [&](T higher, T term) { return std::fma(higher, own.offset_, term); });
    });
  }

 private:
  template <class V>
  ABREAST_INLINE V evaluate(Index index, const auto& read, const auto& add_power) const {
    V tap = read(row_ + degree * length_ + index);
    ABREAST_UNROLL
    for (int power = degree - 1; power >= 0; --power)
      tap = add_power(tap, read(row_ + power * length_ + index));
    return tap;
  }

  const T* row_;
  Index length_;
  T offset_ = 0;
};

/// Calls `run.template operator()<T, Partials, Interpolated>(dots)`.
void with_dots(const signal::DotPlan& plan, const auto& run) {
  signal::with_float_type(plan.job.target.dtype, [&]<class T>(T) {
    const auto dots = signal::dots_for<T>(plan.fir);
    const auto with_partials = [&]<int Partials>() {
      dots->layout.is_interpolated ? run.template operator()<T, Partials, true>(*dots)
                                   : run.template operator()<T, Partials, false>(*dots);
    };
    dots->layout.partials == 8 ? with_partials.template operator()<8>()
                               : with_partials.template operator()<32>();
  });
}

}  // namespace abreast::inline ABREAST_TARGET
