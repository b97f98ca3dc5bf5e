// A team of threads has a partial sum in each. It makes eight results at a time, which lie whole
// periods apart and so share their taps.
#include "core/gpu/warp.hpp"
#include "core/table.hpp"
#include "core/target.hpp"
#include "signal/fir/band.hpp"
#include "signal/fir/dot_taps.hpp"

namespace abreast {
namespace {

constexpr int ways = 8;

template <class T, int Partials, bool Interpolated>
struct DotTeams {
  using Taps = PhaseTaps<T, Interpolated>;
  static constexpr int threads = 128;
  static constexpr int resident_blocks = sizeof(T) == 4 ? 6 : 4;
  static constexpr int teams = threads / Partials;

  signal::FirJob job;
  signal::Ratio ratio;
  signal::DotLayout layout;
  const T* taps;
  signal::Period apart;         ///< From one way to the next.
  signal::Ratio::Place stride;  ///< Of `teams` results.
  Index span;                   ///< The samples that a block reads for one way, at most.
  int turns;
  unsigned blocks_along;  ///< That share the results of one way.
  unsigned lines;

  ABREAST_INLINE void operator()(const Block& block) const {
    const unsigned line = block.x() % lines;
    const Index within = Index{block.x() / lines % blocks_along} * turns * teams;
    const Index first = Index{block.x() / lines / blocks_along} * ways * apart.results + within;
    if (first >= job.target.length) return;
    const auto count = static_cast<int>(std::min<Index>(apart.results - within, turns * teams));
    const Index first_sample = ratio.place(job.first_result + first).last + 1 - layout.length;
    const ExtendedLine<T> source(job, line);
    const auto used =
        static_cast<int>(std::min<Index>(ceil_div(job.target.length - first, apart.results), ways));
    if (!source.holds(first_sample, span + (used - 1) * apart.samples)) {
      run(block, line, first, count, used, [&](Index sample) { return Shifted{source, sample}; });
    } else if (source.line.step == 1) {
      run(block, line, first, count, used,
          [&](Index sample) { return source.line.first + (sample - source.begin); });
    } else {
      run(block, line, first, count, used, [&](Index sample) {
        return signal::Line<const T>{source.address(sample), source.line.step};
      });
    }
  }

  struct Shifted {
    ExtendedLine<T> source;
    Index first;

    ABREAST_INLINE T operator[](Index index) const { return source[first + index]; }
  };

  /// `samples_from(n)[i]` is sample n + i.
  ABREAST_INLINE void run(const Block& block, unsigned line, Index first, int count, int used,
                          const auto& samples_from) const {
    const int member = block.thread() % Partials;
    const int team = block.thread() / Partials;
    const signal::Line<T> target = job.target.line<T>(line);
    const T* const own_taps = taps + job.source.channel_of(line) * layout.filter_size;
    const auto length = static_cast<int>(layout.length);
    signal::Ratio::Place place = ratio.place(job.first_result + first + team);
    for (int done = 0; done < count; done += teams, place = ratio.advanced(place, stride)) {
      const Taps own(layout, own_taps + member, place.phase);
      const Index first_sample = place.last + 1 - length + member;
      Bundle<T, ways> sums{};
      ABREAST_UNROLL_A_LITTLE
      for (int i = 0; i < length; i += Partials) {
        const T tap = own.template lanes_at<T>(i);
        ABREAST_UNROLL
        for (int way = 0; way < ways; ++way) {
          sums[way] = fma(tap, samples_from(first_sample + min(way, used - 1) * apart.samples)[i],
                          sums[way]);
        }
      }
      const T sum = totals(block, sums);
      const int way = member / (Partials / ways);
      const Index index = first + done + team + way * apart.results;
      if (member % (Partials / ways) != 0 || done + team >= count || index >= job.target.length)
        continue;
      target[index] = is_nan(sum) ? Taps::exact(job, ratio, layout, own_taps, line,
                                                {place.last + way * apart.samples, place.phase})
                                  : sum + T{0};
    }
  }

  /// Adds the team's upper half to its lower, until one sum is left of each way. At first each half
  /// takes half of the ways, so that a thread ends with the one that its upper bits number.
  template <int Half = Partials / 2, int Count>
  ABREAST_INLINE static T totals(const Block& block, const Bundle<T, Count>& sums) {
    if constexpr (Half == 0) {
      return sums[0];
    } else {
      constexpr int kept = (Count + 1) / 2;
      const bool is_upper = (block.thread() & Half) != 0;
      Bundle<T, kept> own;
      Bundle<T, kept> other;
      ABREAST_UNROLL
      for (int i = 0; i < kept; ++i) {
        own[i] = is_upper ? sums[i + Count / 2] : sums[i];
        other[i] = is_upper ? sums[i] : sums[i + Count / 2];
      }
      other = from_lane(block, other, block.thread() % warp_size ^ Half);
      ABREAST_UNROLL
      for (int i = 0; i < kept; ++i) own[i] += other[i];
      return totals<Half / 2>(block, own);
    }
  }
};

}  // namespace

template <>
void kernel<this_target>(const signal::DotPlan& plan, const Launch& launch) {
  with_dots(plan, [&]<class T, int Partials, bool Interpolated>(const signal::Dots<T>& dots) {
    using Kernel = DotTeams<T, Partials, Interpolated>;
    const signal::Ratio& ratio = plan.fir.ratio;
    const signal::Lines& target = plan.job.target;
    const signal::Period least = signal::Period::of(ratio);
    // Enough to outweigh finding the first place, if that leaves enough blocks. With a short
    // period, one turn keeps the ways close, so that they share their samples in the cache.
    constexpr Index wanted_blocks = 4096;
    const Index turns = std::clamp<Index>(
        std::min(target.size() / (ways * wanted_blocks), least.results) / Kernel::teams, 1, 8);
    const Index block_results = turns * Kernel::teams;
    const signal::Period apart = least.within(block_results);
    const Index blocks_along = ceil_div(std::min(apart.results, target.length), block_results);
    const Table<T> taps(dots.taps, launch);
    launch_blocks(
        launch, {ceil_div(target.length, ways * apart.results) * blocks_along * target.count}, 0,
        Kernel{plan.job, ratio, dots.layout, taps.data(), apart, ratio.stride_of(Kernel::teams),
               ratio.stride_of(block_results).last + 1 + dots.layout.length,
               static_cast<int>(turns), static_cast<unsigned>(blocks_along),
               static_cast<unsigned>(target.count)});
  });
}

}  // namespace abreast
