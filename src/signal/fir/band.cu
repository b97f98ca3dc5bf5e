// A block holds the samples of 32 periods for each set of lanes in shared memory. Its warps share
// out the groups, so that all threads of a warp read the same taps.
#include "core/gpu/warp.hpp"
#include "core/target.hpp"
#include "signal/fir/band_sums.hpp"
#include "signal/fir/gpu_band.hpp"
#include "signal/fir/gpu_tiling.hpp"
#include "signal/types.hpp"

namespace abreast {
namespace {

using signal::outlet_values;
using signal::Tiling;

constexpr int warps = Tiling::warps;
static_assert(Tiling::lanes == warp_size);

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
    const signal::Line<T> whole = job.target.template line<T>(line);
    const Results results{
        {&whole[first], whole.step},
        static_cast<int>(std::max<Index>(-first, 0)),
        static_cast<int>(std::min<Index>(job.target.length - first, periods * layout.results))};
    for (int group = first_group + warp; group < end_group && group * Size < results.end;
         group += warps) {
      const Sums sums =
          multiply(groups[group], this->taps_of(line), samples + lane * pitch - first_row);
      const int index = group * Size + lane % Size;
      write(block, sums, index, outlet, results);
      if (warp_has_nan(block, sums) && index < layout.results)
        repair(lane, line, period, index, results);
    }
  }

  /// The tile's, of which the job wants [begin, end).
  struct Results {
    signal::Line<T> values;
    int begin;
    int end;
  };

  /// This thread writes result `index` of some of the periods.
  ABREAST_INLINE void write(const Block& block, const Sums& sums, int index, T* outlet,
                            const Results& results) const {
    const int lane = block.thread() % warp_size;
    const auto count =
        static_cast<unsigned>(index < layout.results ? results.end - results.begin : 0);
    const int stride = warp_size / Size * layout.results;
    int place = lane / Size * layout.results + index - results.begin;
    T* result = &results.values[results.begin + place];
    ABREAST_UNROLL
    for (int set = 0; set < Sets; ++set) {
      ABREAST_UNROLL
      for (int i = 0; i < Size; ++i) outlet[lane * (Size + 1) + i] = sums.result(set, i);
      warp_barrier(block);
      ABREAST_UNROLL
      for (int turn = 0; turn < Size;
           ++turn, place += stride, result += stride * results.values.step) {
        const T value =
            outlet[(turn * (warp_size / Size) + lane / Size) * (Size + 1) + lane % Size];
        if (static_cast<unsigned>(place) < count) *result = value;
      }
      warp_barrier(block);
    }
  }

  /// Those that this thread wrote.
  ABREAST_INLINE void repair(int lane, unsigned line, Index first_of_tile, int index,
                             const Results& results) const {
    for (int period = lane / Size; period < periods; period += warp_size / Size) {
      const int at = period * layout.results + index;
      if (at < results.begin || at >= results.end || !is_nan(results.values[at])) continue;
      results.values[at] = Sums::exact(job, this->ratio, layout, groups, this->taps_of(line), line,
                                       first_of_tile + period, index);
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

template <class T, int Size, int Sets>
void run(const signal::BandPlan& plan, const Tiling& tiling, const Launch& launch) {
  using Tile = BandTile<T, Size, Sets>;
  const BandOnGpu<T> band(plan, Size, tiling.multiple, launch);
  const signal::BandLayout& layout = band.arguments.layout;
  const signal::PeriodRange periods(plan.job, layout.results);
  const int slice = tiling.slice == 0 ? layout.groups : tiling.slice;
  const int slices = ceil_div(layout.groups, slice);
  const Index rate = slices == 1 ? signal::period_padding(layout.samples) *
                                       ceil_div(Index{1} << 32, layout.samples)
                                 : 0;
  launch_blocks(launch, {ceil_div(periods.count, Tile::periods) * slices * plan.job.target.count},
                static_cast<int>(tiling.shared_values(plan.fir.ratio) * sizeof(T)),
                Tile{band.arguments, periods.first, static_cast<unsigned>(slices), slice,
                     static_cast<int>(tiling.pitch(plan.fir.ratio)), static_cast<unsigned>(rate)});
}

}  // namespace

template <>
void kernel<this_target>(const signal::BandPlan& plan, const Launch& launch) {
  signal::with_float_type(plan.job.target.dtype, [&]<class T>(T) {
    const Tiling tiling = Tiling::choose(plan);
    if (tiling.group_size == 4) return run<T, 4, 2>(plan, tiling, launch);
    if (tiling.sets == 4) return run<T, 8, 4>(plan, tiling, launch);
    if (tiling.sets == 2) return run<T, 8, 2>(plan, tiling, launch);
    run<T, 8, 1>(plan, tiling, launch);
  });
}

}  // namespace abreast
