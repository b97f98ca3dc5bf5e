// A block holds the samples of 32 periods for each set of lanes in shared memory. Its warps share
// out the groups, so that all threads of a warp read the same taps.
#include "core/gpu/warp.hpp"
#include "core/table.hpp"
#include "core/target.hpp"
#include "signal/fir/band_sums.hpp"
#include "signal/types.hpp"

namespace abreast {
namespace {

constexpr int warps = 4;

struct Tiling {
  int group_size;
  int sets;
  Index multiple;
};

/// Periods lie an odd number of values apart where they can, against bank conflicts.
ABREAST_PORTABLE int period_padding(Index samples) { return samples % 4 == 0 ? 1 : 0; }

/// Where a warp's results wait to leave in the order of memory.
ABREAST_PORTABLE constexpr int outlet_values(int group_size) { return warp_size * (group_size + 1); }

Index shared_values(const Tiling& tiling, Index samples, Index all_rows) {
  const Index count = (warp_size * tiling.sets - 1) * samples + all_rows;
  return warps * outlet_values(tiling.group_size) + count + count / samples * period_padding(samples);
}

template <class T, int Size, int Sets>
struct BandTile {
  using Sums = GroupSums<T, Size, Sets>;
  static constexpr int threads = warps * warp_size;
  static constexpr int resident_blocks = sizeof(T) == 4 ? 6 : 4;
  static constexpr int periods = warp_size * Sets;

  signal::FirJob job;
  signal::Ratio ratio;
  signal::BandLayout layout;
  const signal::BandLayout::Group* groups;
  const T* taps;
  Index first_period;
  unsigned lines;
  /// Multiplying by this, over 2^32, counts the padding before a sample of the tile.
  unsigned padding_rate;

  ABREAST_INLINE int padded(int sample) const {
    return sample + static_cast<int>(std::uint64_t{static_cast<unsigned>(sample)} * padding_rate >> 32);
  }

  ABREAST_INLINE void operator()(const Block& block) const {
    const int warp = block.thread() / warp_size;
    const int lane = block.thread() % warp_size;
    T* const outlet = reinterpret_cast<T*>(block.shared()) + warp * outlet_values(Size);
    T* const samples = reinterpret_cast<T*>(block.shared()) + warps * outlet_values(Size);
    const unsigned line = block.x() % lines;
    const Index period = first_period + Index{block.x() / lines} * periods;
    read(block, ExtendedLine<T>(job, line), layout.first_sample(period), samples);

    const Index first = period * layout.results - job.first_result;
    const signal::Line<T> target{&job.target.line<T>(line)[first], job.target.step / Index{sizeof(T)}};
    const auto begin = static_cast<int>(std::max<Index>(-first, 0));
    const auto end = static_cast<int>(std::min<Index>(job.target.length - first, periods * layout.results));
    const T* const own_taps = taps + job.source.channel_of(line) * layout.filter_size;
    for (int group = warp; group < layout.groups && group * Size < end; group += warps) {
      const Sums sums = multiply(groups[group], own_taps, samples + padded(lane * layout.samples));
      const int index = group * Size + lane % Size;
      ABREAST_UNROLL
      for (int set = 0; set < Sets; ++set) {
        ABREAST_UNROLL
        for (int i = 0; i < Size; ++i) outlet[lane * (Size + 1) + i] = sums.result(set, i);
        warp_barrier(block);
        ABREAST_UNROLL
        for (int turn = 0; turn < Size; ++turn) {
          const int from = turn * (warp_size / Size) + lane / Size;
          const int at = (set * warp_size + from) * layout.results + index;
          const T value = outlet[from * (Size + 1) + lane % Size];
          if (index < layout.results && at >= begin && at < end) store(value, target.first + at * static_cast<int>(target.step));
        }
        warp_barrier(block);
      }
      if (!warp_has_nan(block, sums)) continue;
      for (int from = lane / Size; from < periods; from += warp_size / Size) {
        const int at = from * layout.results + index;
        if (index >= layout.results || at < begin || at >= end || !is_nan(target[at])) continue;
        target[at] = Sums::exact(job, ratio, layout, groups, own_taps, line, period + from, index);
      }
    }
  }

  ABREAST_INLINE static bool warp_has_nan(const Block& block, const Sums& sums) {
    bool found = false;
    ABREAST_UNROLL
    for (int i = 0; i < Sets * Size; ++i) found |= is_nan(sums.sums[i / Size][i % Size]);
    return warp_any(block, found);
  }

  ABREAST_INLINE void read(const Block& block, const ExtendedLine<T>& source, Index first, T* samples) const {
    const int count = (periods - 1) * layout.samples + layout.all_rows;
    if (source.holds(first, count)) {
      const T* const global = source.address(first);
      const auto step = static_cast<int>(source.line.step);
      for (int i = block.thread(); i < count; i += threads) copy_to_shared(samples + padded(i), global + i * step);
    } else {
      for (int i = block.thread(); i < count; i += threads) {
        if (source.holds(first + i, 1)) {
          copy_to_shared(samples + padded(i), source.address(first + i));
        } else {
          samples[padded(i)] = source[first + i];
        }
      }
    }
    finish_copies();
    block.barrier();
  }

  ABREAST_INLINE Sums multiply(const signal::BandLayout::Group group, const T* own_taps, const T* own_samples) const {
    Sums sums;
    const int set_pitch = padded(warp_size * layout.samples);
    const auto* band = reinterpret_cast<const typename Sums::Factors*>(own_taps + group.first_tap);
    const int end = group.first_row + layout.rows;
    for (int row = group.first_row; row < end;) {
      // As far as the next padding.
      const int skipped = padded(row) - row;
      const int stop = padding_rate == 0 ? end : min(end, (skipped + 1) * layout.samples);
      const T* next = own_samples + row + skipped;
      ABREAST_UNROLL_A_LITTLE
      for (; row < stop; ++row, ++next, ++band) {
        Bundle<T, Sets> values;
        ABREAST_UNROLL
        for (int set = 0; set < Sets; ++set) values[set] = next[set * set_pitch];
        const typename Sums::Factors own = *band;
        sums.add(own, values);
      }
    }
    return sums;
  }
};

/// The one with the fewest instructions and loads, among those that leave room for enough blocks.
template <class T>
Tiling choose_tiling(const signal::BandPlan& plan) {
  const signal::Ratio& ratio = plan.fir.ratio;
  const signal::Period least = signal::Period::of(ratio);
  Tiling best{8, 1, 1};
  double least_cost = std::numeric_limits<double>::infinity();
  for (Tiling tiling : {Tiling{8, 4, 1}, Tiling{8, 2, 1}, Tiling{4, 2, 1}, Tiling{8, 1, 1}}) {
    const Index rows = signal::band_rows(ratio, tiling.group_size);
    for (; tiling.multiple <= 64; ++tiling.multiple) {
      const Index results = tiling.multiple * least.results;
      const Index samples = tiling.multiple * least.samples;
      const Index bytes = shared_values(tiling, samples, samples + rows) * Index{sizeof(T)};
      if (bytes > signal::max_band_tile_bytes) break;
      const Index turns = ceil_div(results, warps * tiling.group_size);
      const int sums = tiling.group_size * tiling.sets;
      // A load from shared memory takes as long as four multiplications, and a row of taps twice that for four.
      const int row_cost = std::max(sums + tiling.sets + 3, 4 * tiling.sets + 2 * tiling.group_size);
      const Index tile_cost = turns * (rows * row_cost + 16 * sums) + bytes / 64 + 200;
      const Index tiles = ceil_div(plan.job.target.length, results * warp_size * tiling.sets);
      constexpr double roomy_bytes = 32 << 10;
      const double cost = static_cast<double>(tiles * tile_cost) * std::max(1.0, static_cast<double>(bytes) / roomy_bytes);
      if (cost >= least_cost) continue;
      least_cost = cost;
      best = tiling;
    }
  }
  return best;
}

template <class T, int Size, int Sets>
void run(const signal::BandPlan& plan, const Tiling& tiling, const Launch& launch) {
  using Tile = BandTile<T, Size, Sets>;
  const auto band = signal::band_for<T>(plan.fir, Size, tiling.multiple);
  const signal::BandLayout& layout = band->layout;
  const signal::PeriodRange periods(plan.job, layout.results);
  const Table<signal::BandLayout::Group> groups(band->groups, launch);
  const Table<T> taps(band->taps, launch);
  const Index rate = period_padding(layout.samples) * ceil_div(Index{1} << 32, layout.samples);
  launch_blocks(launch, {ceil_div(periods.count, Tile::periods) * plan.job.target.count},
                static_cast<int>(shared_values(tiling, layout.samples, layout.all_rows) * sizeof(T)),
                Tile{plan.job, plan.fir.ratio, layout, groups.data(), taps.data(), periods.first,
                     static_cast<unsigned>(plan.job.target.count), static_cast<unsigned>(rate)});
}

}  // namespace

template <>
void kernel<this_target>(const signal::BandPlan& plan, const Launch& launch) {
  signal::with_float_type(plan.job.target.dtype, [&]<class T>(T) {
    const Tiling tiling = choose_tiling<T>(plan);
    if (tiling.group_size == 4) return run<T, 4, 2>(plan, tiling, launch);
    if (tiling.sets == 4) return run<T, 8, 4>(plan, tiling, launch);
    if (tiling.sets == 2) return run<T, 8, 2>(plan, tiling, launch);
    run<T, 8, 1>(plan, tiling, launch);
  });
}

}  // namespace abreast
