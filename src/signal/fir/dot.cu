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
  static constexpr int resident_blocks = sizeof(T) == 4 ? 8 : 4;
  static constexpr int teams = threads / Partials;

  signal::FirJob job;
  signal::Ratio ratio;
  signal::DotLayout layout;
  const T* taps;
  signal::Ratio::Place stride;  ///< Of `teams` results.
  Index span;                   ///< The samples that a block reads, at most.
  int turns;
  unsigned lines;

  ABREAST_INLINE void operator()(const Block& block) const {
    const unsigned line = block.x() % lines;
    const Index first = Index{block.x() / lines} * turns * teams;
    const signal::Ratio::Place place =
        ratio.place(job.first_result + first + block.thread() / Partials);
    const Index first_sample = ratio.place(job.first_result + first).last + 1 - layout.length;
    const ExtendedLine<T> source(job, line);
    if (source.holds(first_sample, span) && source.line.step == 1) {
      run(block, line, first, place,
          [origin = source.address(0)](Index sample) { return origin + sample; });
    } else {
      run(block, line, first, place, [&](Index sample) {
        ExtendedLine<T> shifted(job, line);
        shifted.begin -= sample;
        return shifted;
      });
    }
  }

  /// `samples_from(n)[i]` is sample n + i.
  ABREAST_INLINE void run(const Block& block, unsigned line, Index first,
                          signal::Ratio::Place place, const auto& samples_from) const {
    const int member = block.thread() % Partials;
    const signal::Line<T> target = job.target.line<T>(line);
    const T* const own_taps = taps + job.source.channel_of(line) * layout.filter_size + member;
    const auto length = static_cast<int>(layout.length);
    Index index = first + block.thread() / Partials;
    for (int turn = 0; turn < turns;
         ++turn, index += teams, place = ratio.advanced(place, stride)) {
      const PhaseTaps<T, Interpolated> own(layout, own_taps, place.phase);
      const auto samples = samples_from(place.last + 1 - length + member);
      T sum = 0;
      ABREAST_UNROLL_A_LITTLE
      for (int i = 0; i < length; i += Partials)
        sum = fma(own.template lanes_at<T>(i), samples[i], sum);
      ABREAST_UNROLL
      for (int half = Partials / 2; half > 0; half /= 2) {
        sum += from_lane(block, sum, block.thread() % warp_size ^ half);
      }
      if (member != 0 || index >= job.target.length) continue;
      target[index] =
          is_nan(sum) ? PhaseTaps<T, Interpolated>::exact(job, ratio, layout, own_taps, line, place)
                      : sum + T{0};
    }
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
    const Index turns =
        std::clamp<Index>(rounds * target.count / wanted_blocks, 1, std::min<Index>(rounds, 32));
    const Table<T> taps(dots.taps, launch);
    launch_blocks(
        launch, {ceil_div(rounds, turns) * target.count}, 0,
        Kernel{plan.job, plan.fir.ratio, dots.layout, taps.data(),
               plan.fir.ratio.stride_of(Kernel::teams),
               plan.fir.ratio.stride_of(turns * Kernel::teams).last + 1 + dots.layout.length,
               static_cast<int>(turns), static_cast<unsigned>(target.count)});
  });
}

}  // namespace abreast
