// A task takes a stretch of one line's results, one after the other.
#include "core/target.hpp"
#include "schedules/workers.hpp"
#include "signal/fir/cpu_samples.hpp"
#include "signal/fir/dot_taps.hpp"

namespace abreast {
namespace {

/// Adds the upper half to the lower, until one lane is left.
template <class Tag>
ABREAST_INLINE auto folded(Tag /*tag*/, hn::Vec<Tag> sums) {
  if constexpr (hn::MaxLanes(Tag()) == 1) {
    return hn::GetLane(sums);
  } else {
    const hn::Half<Tag> half;
    return folded(half, hn::LowerHalf(half, sums) + hn::UpperHalf(half, sums));
  }
}

template <class T, int Partials, class Taps>
ABREAST_INLINE T dot(const Taps& taps, const T* samples, Index length) {
  const hn::CappedTag<T, Partials> tag;
  using L = hn::Vec<decltype(tag)>;
  constexpr int vectors = Partials / width_of<L>;
  Bundle<L, vectors> sums;
  ABREAST_UNROLL
  for (int i = 0; i < vectors; ++i) sums[i] = splat<L>(0);
  for (Index first = 0; first < length; first += Partials) {
    ABREAST_UNROLL
    for (int i = 0; i < vectors; ++i) {
      const Index at = first + i * width_of<L>;
      sums[i] = fma(taps.template lanes_at<L>(at), load<L>(samples + at), sums[i]);
    }
  }
  ABREAST_UNROLL
  for (int half = vectors / 2; half > 0; half /= 2) {
    ABREAST_UNROLL
    for (int i = 0; i < half; ++i) sums[i] = sums[i] + sums[i + half];
  }
  return folded(tag, sums[0]) + T{0};
}

template <class T, int Partials, bool Interpolated>
void run_stretch(const signal::DotPlan& plan, const signal::Dots<T>& dots, Index line, Index begin,
                 Index end, T* spare) {
  const signal::Ratio ratio = plan.fir.ratio;
  const signal::DotLayout layout = dots.layout;
  const ExtendedLine<T> source(plan.job, line);
  const signal::Line<T> target = plan.job.target.line<T>(line);
  const T* const own_taps = &dots.taps[plan.job.source.channel_of(line) * layout.filter_size];
  const signal::Ratio::Place stride = ratio.stride_of(1);
  signal::Ratio::Place place = ratio.place(plan.job.first_result + begin);
  const Index first_last = place.last;
  const Index span = ratio.place(plan.job.first_result + end - 1).last - first_last + layout.length;
  const T* const samples = samples_in_a_row(source, first_last + 1 - layout.length, span, spare);
  for (Index index = begin; index < end; ++index, place = ratio.advanced(place, stride)) {
    const PhaseTaps<T, Interpolated> taps(layout, own_taps, place.phase);
    const T sum = dot<T, Partials>(taps, samples + (place.last - first_last), layout.length);
    target[index] = std::isnan(sum)
                        ? PhaseTaps<T, Interpolated>::exact(plan.job, plan.fir.ratio, dots.layout,
                                                            own_taps, line, place)
                        : sum;
  }
}

}  // namespace

template <>
void kernel<this_target>(const signal::DotPlan& plan, const Launch& launch) {
  with_dots(plan, [&]<class T, int Partials, bool Interpolated>(const signal::Dots<T>& dots) {
    const signal::Ratio& ratio = plan.fir.ratio;
    const signal::Lines& target = plan.job.target;
    const Index length = dots.layout.length;
    const Index wanted_samples = std::max<Index>(4096, 2 * length);
    constexpr Index most_products = 1 << 22;
    const Index stretch =
        std::clamp<Index>(std::min(wanted_samples * ratio.up / ratio.down, most_products / length),
                          1, std::min<Index>(target.length, 4096));
    const Index span = ceil_div((stretch - 1) * ratio.down, ratio.up) + length;
    const Index along = ceil_div(target.length, stretch);
    for_each_share(along * target.count,
                   static_cast<double>(stretch) * plan.fir.cpu_ns_per_result(),
                   [&](Index begin, Index end) {
                     const Allocation spare(span * Index{sizeof(T)});
                     for (Index task = begin; task < end; ++task) {
                       launch.poll();
                       const Index first = task / target.count * stretch;
                       run_stretch<T, Partials, Interpolated>(
                           plan, dots, task % target.count, first,
                           std::min(first + stretch, target.length), spare.data<T>());
                     }
                   });
  });
}

}  // namespace abreast
