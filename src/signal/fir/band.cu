// A block holds the samples of 32 periods for each set of lanes in shared memory. Its warps share
// out the groups, so that all threads of a warp read the same taps.
#include "core/gpu/warp.hpp"
#include "core/target.hpp"
#include "signal/fir/band_sums.hpp"
#include "signal/fir/gpu_band.hpp"
#include "signal/types.hpp"

namespace abreast {
namespace {

constexpr int warps = 4;

struct Tiling {
  int group_size;
  int sets;
  Index multiple;
  /// The groups of one block, if not all. Each period's samples for them are then a row of their
  /// own.
  int slice = 0;
};

/// Periods lie an odd number of values apart where they can, against bank conflicts.
int period_padding(Index samples) { return samples % 4 == 0 ? 1 : 0; }

/// Where a warp's results wait to leave in the order of memory.
ABREAST_PORTABLE constexpr int outlet_values(int group_size) {
  return warp_size * (group_size + 1);
}

/// From one period to the next in shared memory.
Index pitch_of(const Tiling& tiling, const signal::Ratio& ratio) {
  const Index samples = tiling.multiple * signal::Period::of(ratio).samples;
  if (tiling.slice == 0) return samples + period_padding(samples);
  return (signal::band_rows(ratio, tiling.slice * tiling.group_size) + 2) | 1;
}

Index shared_values(const Tiling& tiling, const signal::Ratio& ratio) {
  const Index overhang = signal::band_rows(ratio, tiling.group_size) + 2;
  return warps * outlet_values(tiling.group_size) +
         warp_size * tiling.sets * pitch_of(tiling, ratio) +
         (tiling.slice == 0 ? overhang + ceil_div(overhang, 4) : 0);
}

template <class T, int Size, int Sets>
struct BandTile : BandArguments<T> {
  using BandArguments<T>::job, BandArguments<T>::layout, BandArguments<T>::groups,
      BandArguments<T>::lines;
  using Sums = GroupSums<T, Size, Sets>;
  static constexpr int threads = warps * warp_size;
  static constexpr int resident_blocks = sizeof(T) == 4 ? 6 : 4;
  static constexpr int periods = warp_size * Sets;

  Index first_period;
  unsigned slices;
  int slice;
  int pitch;
  /// Multiplying by this, over 2^32, counts the padding before a sample of the tile.
  unsigned padding_rate;

  ABREAST_INLINE int padded(int sample) const {
    return sample +
           static_cast<int>(std::uint64_t{static_cast<unsigned>(sample)} * padding_rate >> 32);
  }

  ABREAST_INLINE void operator()(const Block& block) const {
    const int warp = block.thread() / warp_size;
    const int lane = block.thread() % warp_size;
    T* const outlet = reinterpret_cast<T*>(block.shared()) + warp * outlet_values(Size);
    T* const samples = reinterpret_cast<T*>(block.shared()) + warps * outlet_values(Size);
    const unsigned line = block.x() % lines;
    const int first_group = static_cast<int>(block.x() / lines % slices) * slice;
    const int end_group = min(first_group + slice, layout.groups);
    const int first_row = groups[first_group].first_row;
    const Index period = first_period + Index{block.x() / lines / slices} * periods;
    const Index first_sample = layout.first_sample(period) + first_row;
    const ExtendedLine<T> source(job, line);
    if (slices == 1) {
      fetch_samples(source, first_sample, (periods - 1) * layout.samples + layout.all_rows,
                    block.thread(), threads, [&](int i) { return samples + padded(i); });
    } else {
      fetch_rows(block, source, first_sample,
                 groups[end_group - 1].first_row + layout.rows - first_row, samples);
    }
    finish_copies();
    block.barrier();

    const Index first = period * layout.results - job.first_result;
    const signal::Line<T> target{&job.target.template line<T>(line)[first],
                                 job.target.step / Index{sizeof(T)}};
    const auto begin = static_cast<int>(std::max<Index>(-first, 0));
    const auto end =
        static_cast<int>(std::min<Index>(job.target.length - first, periods * layout.results));
    const T* const own_taps = this->taps_of(line);
    for (int group = first_group + warp; group < end_group && group * Size < end; group += warps) {
      const Sums sums = multiply(groups[group], own_taps, samples + lane * pitch - first_row);
      const int index = group * Size + lane % Size;
      const auto count = static_cast<unsigned>(index < layout.results ? end - begin : 0);
      const int stride = warp_size / Size * layout.results;
      int place = lane / Size * layout.results + index - begin;
      T* result = &target[begin + place];
      ABREAST_UNROLL
      for (int set = 0; set < Sets; ++set) {
        ABREAST_UNROLL
        for (int i = 0; i < Size; ++i) outlet[lane * (Size + 1) + i] = sums.result(set, i);
        warp_barrier(block);
        ABREAST_UNROLL
        for (int turn = 0; turn < Size; ++turn, place += stride, result += stride * target.step) {
          const T value =
              outlet[(turn * (warp_size / Size) + lane / Size) * (Size + 1) + lane % Size];
          if (static_cast<unsigned>(place) < count) *result = value;
        }
        warp_barrier(block);
      }
      if (!warp_has_nan(block, sums)) continue;
      for (int from = lane / Size; from < periods; from += warp_size / Size) {
        const int at = from * layout.results + index;
        if (index >= layout.results || at < begin || at >= end || !is_nan(target[at])) continue;
        target[at] =
            Sums::exact(job, this->ratio, layout, groups, own_taps, line, period + from, index);
      }
    }
  }

  ABREAST_INLINE static bool warp_has_nan(const Block& block, const Sums& sums) {
    bool found = false;
    ABREAST_UNROLL
    for (int i = 0; i < Sets * Size; ++i) found |= is_nan(sums.sums[i / Size][i % Size]);
    return warp_any(block, found);
  }

  /// `count` samples of each period.
  ABREAST_INLINE void fetch_rows(const Block& block, const ExtendedLine<T>& source, Index first,
                                 int count, T* samples) const {
    const int warp = block.thread() / warp_size;
    const int lane = block.thread() % warp_size;
    if (!source.holds(first, (periods - 1) * layout.samples + count)) {
      for (int row = warp; row < periods; row += warps) {
        fetch_samples(source, first + row * layout.samples, count, lane, warp_size,
                      [&](int i) { return samples + row * pitch + i; });
      }
      return;
    }
    const Index step = warps * layout.samples * source.line.step;
    for (int i = lane; i < count; i += warp_size) {
      const T* global = source.address(first + warp * layout.samples + i);
      ABREAST_UNROLL_A_LITTLE
      for (int row = warp; row < periods; row += warps, global += step)
        copy_to_shared(samples + row * pitch + i, global);
    }
  }

  ABREAST_INLINE Sums multiply(const signal::BandLayout::Group group, const T* own_taps,
                               const T* own_samples) const {
    Sums sums;
    const int set_pitch = warp_size * pitch;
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
  const auto consider = [&](const Tiling& tiling) {
    const Index bytes = shared_values(tiling, ratio) * Index{sizeof(T)};
    if (bytes > signal::max_band_tile_bytes) return false;
    const Index results = tiling.multiple * least.results;
    const Index block_results = tiling.slice == 0 ? results : tiling.slice * tiling.group_size;
    const int sums = tiling.group_size * tiling.sets;
    // A load of one value takes as long as four multiplications.
    const Index group_cost =
        signal::band_rows(ratio, tiling.group_size) * 4 * (tiling.sets + tiling.group_size) +
        16 * sums;
    const Index tile_cost =
        ceil_div(block_results, warps * tiling.group_size) * group_cost + bytes / 32 + 200;
    const Index tiles = ceil_div(plan.job.target.length, results * warp_size * tiling.sets) *
                        ceil_div(results, block_results);
    constexpr double roomy_bytes = 32 << 10;
    const double cost = static_cast<double>(tiles * tile_cost) *
                        std::max(1.0, static_cast<double>(bytes) / roomy_bytes);
    if (cost < least_cost) best = tiling;
    least_cost = std::min(least_cost, cost);
    return true;
  };
  for (const auto& [size, sets] : {std::pair(8, 4), {8, 2}, {4, 2}, {8, 1}}) {
    for (int multiple = 1; multiple <= 64 && consider({size, sets, multiple});) ++multiple;
    for (int slice = 1;
         slice <= 16 && slice * size < least.results && consider({size, sets, 1, slice});)
      ++slice;
  }
  return best;
}

template <class T, int Size, int Sets>
void run(const signal::BandPlan& plan, const Tiling& tiling, const Launch& launch) {
  using Tile = BandTile<T, Size, Sets>;
  const BandOnGpu<T> band(plan, Size, tiling.multiple, launch);
  const signal::BandLayout& layout = band.arguments.layout;
  const signal::PeriodRange periods(plan.job, layout.results);
  const int slice = tiling.slice == 0 ? layout.groups : tiling.slice;
  const int slices = ceil_div(layout.groups, slice);
  const Index rate =
      slices == 1 ? period_padding(layout.samples) * ceil_div(Index{1} << 32, layout.samples) : 0;
  launch_blocks(
      launch, {ceil_div(periods.count, Tile::periods) * slices * plan.job.target.count},
      static_cast<int>(shared_values(tiling, plan.fir.ratio) * sizeof(T)),
      Tile{band.arguments, periods.first, static_cast<unsigned>(slices), slice,
           static_cast<int>(pitch_of(tiling, plan.fir.ratio)), static_cast<unsigned>(rate)});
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
