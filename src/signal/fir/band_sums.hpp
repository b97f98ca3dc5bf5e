// The arithmetic of band.hpp.
#pragma once

#include "lanes/outer_sums.hpp"
#include "signal/fir/band.hpp"
#include "signal/fir/extended_line.hpp"

namespace abreast::inline ABREAST_TARGET {

/// A group's results in `Sets` sets of lanes.
template <class T, int Size, int Sets>
struct GroupSums : OuterSums<T, Size, Sets> {
  using L = Reals<T>;

  /// Whether a sum that underflows is -0 would depend on the zeros that pad its taps.
  ABREAST_INLINE L result(int set, int index) const { return this->sums[set][index] + splat<L>(0); }

  /// Result `index` of a period, for one that came out as NaN.
  ABREAST_COLD static T exact(const signal::FirJob& job, const signal::Ratio& ratio,
                              const signal::BandLayout& layout,
                              const signal::BandLayout::Group* groups, const T* taps, Index line,
                              Index period, int index) {
    const signal::BandLayout::Group group = groups[index / Size];
    const Index first = layout.first_sample(period) + group.first_row;
    return ExtendedLine<T>(job, line).exact_sum(
        ratio, ratio.place(period * layout.results + index), [&](Index sample) {
          return taps[group.first_tap + (sample - first) * Size + index % Size];
        });
  }
};

}  // namespace abreast::inline ABREAST_TARGET
