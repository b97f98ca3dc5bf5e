// A team of threads makes one result at a time, each thread a partial sum.
#include "core/gpu/warp.hpp"
#include "core/table.hpp"
#include "core/target.hpp"
#include "signal/fir/dot_taps.hpp"

namespace abreast {
namespace {

template <class T, int Partials, bool Interpolated>
struct DotTeams {
  static constexpr int threads = 128;
  static constexpr int teams = threads / Partials;

  signal::FirJob job;
  signal::Ratio ratio;
  signal::DotLayout layout;
  const T* taps;
  signal::Ratio::Place stride;  ///< Of `teams` results.
  int turns;
  unsigned lines;

  ABREAST_INLINE void operator()(const Block& block) const {
    const int member = block.thread() % Partials;
    const unsigned line = block.x() % lines;
    const ExtendedLine<T> source(job, line);
    const signal::Line<T> target = job.target.line<T>(line);
    const T* const own_taps = taps + job.source.channel_of(line) * layout.filter_size;
    Index index = Index{block.x() / lines} * turns * teams + block.thread() / Partials;
    signal::Ratio::Place place = ratio.place(job.first_result + index);
    for (int turn = 0; turn < turns; ++turn, index += teams, place = ratio.advanced(place, stride)) {
      const PhaseTaps<T, Interpolated> own(layout, own_taps, place.phase);
      T sum = index < job.target.length ? partial_sum(source, own, place.last + 1 - layout.length, member) : 0;
      ABREAST_UNROLL
      for (int half = Partials / 2; half > 0; half /= 2) {
        sum += from_lane(block, sum, block.thread() % warp_size ^ half);
      }
      if (member != 0 || index >= job.target.length) continue;
      target[index] = is_nan(sum) ? PhaseTaps<T, Interpolated>(layout, own_taps, place.phase).exact(ExtendedLine<T>(job, line), ratio, place) : sum + T{0};
    }
  }

  ABREAST_INLINE T partial_sum(const ExtendedLine<T>& source, const auto& own, Index first, int member) const {
    T sum = 0;
    const auto length = static_cast<int>(layout.length);
    if (source.holds(first, length)) {
      const signal::Line<const T> samples{source.address(first), source.line.step};
      ABREAST_UNROLL_A_LITTLE
      for (int i = member; i < length; i += Partials) sum = fma(own.template lanes_at<T>(i), samples[i], sum);
    } else {
      for (int i = member; i < length; i += Partials) sum = fma(own.template lanes_at<T>(i), source[first + i], sum);
    }
    return sum;
  }
};

}  // namespace

template <>
void kernel<this_target>(const signal::DotPlan& plan, const Launch& launch) {
  with_dots(plan, [&]<class T, int Partials, bool Interpolated>(const signal::Dots<T>& dots) {
    using Kernel = DotTeams<T, Partials, Interpolated>;
    const signal::Lines& target = plan.job.target;
    // Enough to outweigh finding the first place, if that leaves enough blocks.
    constexpr Index wanted_blocks = 4096;
    const Index rounds = ceil_div(target.length, Kernel::teams);
    const Index turns = std::clamp<Index>(rounds * target.count / wanted_blocks, 1, std::min<Index>(rounds, 32));
    const Table<T> taps(dots.taps, launch);
    launch_blocks(launch, {ceil_div(rounds, turns) * target.count}, 0,
                  Kernel{plan.job, plan.fir.ratio, dots.layout, taps.data(), plan.fir.ratio.stride_of(Kernel::teams),
                         static_cast<int>(turns), static_cast<unsigned>(target.count)});
  });
}

}  // namespace abreast
