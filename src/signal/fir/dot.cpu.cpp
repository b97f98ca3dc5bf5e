// A task takes a stretch of one line's results, together with a few that lie whole periods later
// and so share its taps.
#include "core/target.hpp"
#include "schedules/workers.hpp"
#include "signal/fir/band.hpp"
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

template <class T, int Partials, bool Interpolated>
class Stretches {
 public:
  Stretches(const signal::DotPlan& plan, const signal::Dots<T>& dots)
      : fir_(plan.fir), job_(plan.job), dots_(dots) {
    const signal::Ratio& ratio = fir_.ratio;
    const Index length = dots.layout.length;
    const Index wanted_samples = std::max<Index>(2048, 2 * length);
    constexpr Index most_products = 1 << 22;
    stretch_ =
        std::clamp<Index>(std::min(wanted_samples * ratio.up / ratio.down, most_products / length),
                          1, std::min<Index>(job_.target.length, 2048));
    span_ = ceil_div((stretch_ - 1) * ratio.down, ratio.up) + length;
    apart_ = signal::Period::of(ratio).within(stretch_);
    along_ = ceil_div(std::min(apart_.results, job_.target.length), stretch_);
  }

  void run(const Launch& launch) const {
    const signal::Lines& target = job_.target;
    const Index tasks = ceil_div(target.length, ways * apart_.results) * along_ * target.count;
    const double ns =
        static_cast<double>(target.size()) * fir_.cpu_ns_per_result() / static_cast<double>(tasks);
    for_each_share(tasks, ns, [&](Index begin, Index end) {
      const Allocation spare(ways * span_ * Index{sizeof(T)});
      for (Index task = begin; task < end; ++task) {
        launch.poll();
        const Index within = task / target.count % along_ * stretch_;
        const Index first = task / target.count / along_ * ways * apart_.results + within;
        run_task(task % target.count, first, std::min(stretch_, apart_.results - within),
                 spare.data<T>());
      }
    });
  }

 private:
  using Tag = hn::CappedTag<T, Partials>;
  using L = hn::Vec<Tag>;
  using Taps = PhaseTaps<T, Interpolated>;
  static constexpr int vectors = Partials / width_of<L>;
  /// As many as the registers have sums for.
  static constexpr int ways = std::clamp(8 / vectors, 1, 4);

  void run_task(Index line, Index first, Index count, T* spare) const {
    const Index length = job_.target.length;
    if (first + (ways - 1) * apart_.results + count <= length)
      return run_ways<ways>(line, first, count, spare);
    for (int way = 0; way < ways && first < length; ++way, first += apart_.results) {
      run_ways<1>(line, first, std::min(count, length - first), spare);
    }
  }

  template <int Ways>
  void run_ways(Index line, Index first, Index count, T* spare) const {
    const signal::Ratio ratio = fir_.ratio;
    const signal::DotLayout layout = dots_.layout;
    const signal::Line<T> target = job_.target.line<T>(line);
    const T* const own_taps = &dots_.taps[job_.source.channel_of(line) * layout.filter_size];
    const signal::Ratio::Place stride = ratio.stride_of(1);
    signal::Ratio::Place place = ratio.place(job_.first_result + first);
    const Index first_last = place.last;
    const Index span =
        ratio.place(job_.first_result + first + count - 1).last - first_last + layout.length;
    const T* samples[Ways];
    for (int way = 0; way < Ways; ++way) {
      samples[way] = samples_in_a_row(ExtendedLine<T>(job_, line),
                                      first_last + 1 - layout.length + way * apart_.samples, span,
                                      spare + way * span_);
    }
    for (Index index = first; index < first + count;
         ++index, place = ratio.advanced(place, stride)) {
      const Bundle<T, Ways> sums =
          dot(Taps(layout, own_taps, place.phase), samples, place.last - first_last, layout.length);
      ABREAST_UNROLL
      for (int way = 0; way < Ways; ++way) {
        target[index + way * apart_.results] =
            std::isnan(sums[way]) ? Taps::exact(job_, fir_.ratio, dots_.layout, own_taps, line,
                                                {place.last + way * apart_.samples, place.phase})
                                  : sums[way];
      }
    }
  }

  template <int Ways>
  ABREAST_INLINE static Bundle<T, Ways> dot(const Taps& taps, const T* const (&samples)[Ways],
                                            Index offset, Index length) {
    Bundle<Bundle<L, vectors>, Ways> sums;
    ABREAST_UNROLL
    for (int i = 0; i < Ways * vectors; ++i) sums[i / vectors][i % vectors] = splat<L>(0);
    for (Index first = 0; first < length; first += Partials) {
      ABREAST_UNROLL
      for (int i = 0; i < vectors; ++i) {
        const Index at = first + i * width_of<L>;
        const L tap = taps.template lanes_at<L>(at);
        ABREAST_UNROLL
        for (int way = 0; way < Ways; ++way)
          sums[way][i] = fma(tap, load<L>(samples[way] + offset + at), sums[way][i]);
      }
    }
    Bundle<T, Ways> totals;
    ABREAST_UNROLL
    for (int way = 0; way < Ways; ++way) totals[way] = total<vectors>(sums[way]);
    return totals;
  }

  template <int Count>
  ABREAST_INLINE static T total(Bundle<L, vectors> sums) {
    if constexpr (Count == 1) {
      return folded(Tag(), sums[0]) + T{0};
    } else {
      ABREAST_UNROLL
      for (int i = 0; i < Count / 2; ++i) sums[i] = sums[i] + sums[i + Count / 2];
      return total<Count / 2>(sums);
    }
  }

  const signal::Fir& fir_;
  const signal::FirJob& job_;
  const signal::Dots<T>& dots_;
  Index stretch_;
  Index span_;            ///< The samples of a stretch, at most.
  signal::Period apart_;  ///< From one way to the next.
  Index along_;           ///< The stretches between them.
};

}  // namespace

template <>
void kernel<this_target>(const signal::DotPlan& plan, const Launch& launch) {
  with_dots(plan, [&]<class T, int Partials, bool Interpolated>(const signal::Dots<T>& dots) {
    Stretches<T, Partials, Interpolated>(plan, dots).run(launch);
  });
}

}  // namespace abreast
