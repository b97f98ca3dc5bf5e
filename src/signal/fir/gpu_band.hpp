// What the GPU kernels of band.hpp share.
#pragma once

#include "core/gpu/warp.hpp"
#include "core/table.hpp"
#include "signal/fir/band.hpp"
#include "signal/fir/extended_line.hpp"

namespace abreast::inline ABREAST_TARGET {

template <class T>
struct BandArguments {
  ABREAST_INLINE const T* taps_of(unsigned line) const {
    return taps + job.source.channel_of(line) * layout.filter_size;
  }

  signal::FirJob job;
  signal::Ratio ratio;
  signal::BandLayout layout;
  const signal::BandLayout::Group* groups;
  const T* taps;
  unsigned lines;
};

/// It must last until its kernel is queued.
template <class T>
struct BandOnGpu {
  BandOnGpu(const signal::BandPlan& plan, int group_size, Index multiple, const Launch& launch)
      : band(signal::band_for<T>(plan.fir, group_size, multiple)),
        groups(band->groups, launch),
        taps(band->taps, launch),
        arguments{plan.job,      plan.fir.ratio, band->layout,
                  groups.data(), taps.data(),    static_cast<unsigned>(plan.job.target.count)} {}

  std::shared_ptr<const signal::Band<T>> band;
  Table<signal::BandLayout::Group> groups;
  Table<T> taps;
  BandArguments<T> arguments;
};

/// Starts to copy `count` samples from `first` to shared memory, as `member` of a `team` of
/// threads. The i-th goes to `place_of(i)`.
template <class T>
ABREAST_INLINE void fetch_samples(const ExtendedLine<T>& source, Index first, int count, int member,
                                  int team, const auto& place_of) {
  if (source.holds(first, count)) {
    const T* global = source.address(first + member);
    ABREAST_UNROLL_A_LITTLE
    for (int i = member; i < count; i += team, global += team * source.line.step)
      copy_to_shared(place_of(i), global);
    return;
  }
  for (int i = member; i < count; i += team) {
    if (source.holds(first + i, 1)) {
      copy_to_shared(place_of(i), source.address(first + i));
    } else {
      *place_of(i) = source[first + i];
    }
  }
}

}  // namespace abreast::inline ABREAST_TARGET
