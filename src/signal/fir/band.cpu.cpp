// A tile has a period in each lane of a few vectors, transposed into the cache.
#include <bit>

#include "core/target.hpp"
#include "lanes/cpu_rearrange.hpp"
#include "schedules/workers.hpp"
#include "signal/fir/band_sums.hpp"
#include "signal/fir/cpu_samples.hpp"
#include "signal/types.hpp"

namespace abreast {
namespace {

constexpr int group_size = 4;
/// With three, the sums and one row fill sixteen registers.
constexpr int most_sets = 3;

template <class T, int Sets>
class BandTiles {
 public:
  using L = Reals<T>;
  using Sums = GroupSums<T, group_size, Sets>;
  static constexpr int width = width_of<L>;
  static constexpr int lanes = Sets * width;

  BandTiles(const signal::BandPlan& plan, const signal::Band<T>& band)
      : ratio_(plan.fir.ratio),
        job_(plan.job),
        band_(band),
        layout_(band.layout),
        periods_(job_, layout_.results),
        rows_(round_up(layout_.all_rows, quad_size<T>)),
        pitch_(std::max(rows_, layout_.groups * group_size)),
        // Short lines with one filter share a tile.
        tile_lines_(layout_.filter_size == 0 ? std::max<Index>(lanes / periods_.count, 1) : 1),
        along_(ceil_div(periods_.count, lanes)),
        woven_(std::clamp<Index>(std::max(job_.source.spacing(), job_.target.spacing()), 1,
                                 ceil_div(job_.target.count, tile_lines_))) {}

  void run(const Launch& launch) const {
    const Index count = round_up(ceil_div(job_.target.count, tile_lines_), woven_) * along_;
    const double ns = 0.15 * Sets * layout_.groups * group_size * (layout_.rows + 16);
    for_each_share(count, ns, [&](Index begin, Index end) {
      const Allocation memory((rows_ + pitch_) * Index{sizeof(L)} * Sets);
      for (Index tile = begin; tile < end; ++tile) {
        launch.poll();
        run_tile(tile, memory.data<Bundle<L, Sets>>(), memory.data<T>() + Index{rows_} * lanes);
      }
    });
  }

 private:
  struct Lane {
    Index line;
    Index period;
    /// The period's results that the job wants.
    int begin;
    int end;
  };

  Index target_index(const Lane& lane) const {
    return lane.period * layout_.results - job_.first_result;
  }

  /// Returns how many have work. Interleaved lines take turns, since they share their cache lines.
  int assign(Index tile, Lane (&own)[lanes]) const {
    const Index first_line = (tile / woven_ / along_ * woven_ + tile % woven_) * tile_lines_;
    const Index first_period = tile / woven_ % along_ * lanes;
    int used = 0;
    for (Index line = first_line; line < std::min(first_line + tile_lines_, job_.target.count);
         ++line) {
      for (Index i = first_period; i < std::min(first_period + lanes, periods_.count); ++i) {
        Lane& lane = own[used++] = {line, periods_.first + i, 0, 0};
        lane.begin = static_cast<int>(std::max<Index>(-target_index(lane), 0));
        lane.end = static_cast<int>(
            std::min<Index>(job_.target.length - target_index(lane), layout_.results));
      }
    }
    return used;
  }

  /// `spare` has a line for each lane: first for its samples, and then for its results.
  void run_tile(Index tile, Bundle<L, Sets>* rows, T* spare) const {
    Lane own[lanes];
    const int used = assign(tile, own);
    if (used == 0) return;
    const T* starts[lanes];
    for (int i = 0; i < lanes; ++i) {
      starts[i] = i >= used ? starts[0]
                            : samples_in_a_row(ExtendedLine<T>(job_, own[i].line),
                                               layout_.first_sample(own[i].period), rows_,
                                               spare + i * pitch_);
    }
    for (int set = 0; set < Sets; ++set) {
      for (int row = 0; row < rows_; row += quad_size<T>) {
        const auto columns = load_columns<L>(
            [&](int i) ABREAST_INLINE_LAMBDA { return starts[set * width + i] + row; });
        ABREAST_UNROLL
        for (int i = 0; i < quad_size<T>; ++i) rows[row + i][set] = columns[i];
      }
    }

    const T* const taps = &band_.taps[job_.source.channel_of(own[0].line) * layout_.filter_size];
    const bool has_nan = multiply(own[0], used, taps, rows, spare);
    for (int i = 0; i < used; ++i) {
      const auto [line, period, begin, end] = own[i];
      T* const results = spare + i * pitch_;
      for (int index = begin; has_nan && index < end; ++index) {
        if (!std::isnan(results[index])) continue;
        results[index] =
            Sums::exact(job_, ratio_, layout_, band_.groups.data(), taps, line, period, index);
      }
      write_values(results + begin, end - begin, job_.target.line<T>(line),
                   target_index(own[i]) + begin);
    }
  }

  /// True if a result is NaN.
  [[gnu::noinline]] bool multiply(const Lane& first, int used, const T* taps,
                                  const Bundle<L, Sets>* rows, T* results) const {
    const int begin = used == 1 ? first.begin / group_size : 0;
    const int end = used == 1 ? ceil_div(first.end, group_size) : layout_.groups;
    Prefetcher source_ahead(job_.source.line<const T>(first.line),
                            layout_.first_sample(first.period + lanes) - job_.first_sample,
                            along_ > 1 ? Index{lanes} * layout_.samples : 0, end - begin);
    Prefetcher target_ahead(job_.target.line<const T>(first.line), target_index(first),
                            along_ > 1 ? Index{lanes} * layout_.results : 0, end - begin);
    const int pitch = pitch_;
    const int group_rows = layout_.rows;
    bool has_nan = false;
    for (int index = begin; index < end; ++index) {
      source_ahead.advance();
      target_ahead.advance();
      const auto [first_row, first_tap] = band_.groups[index];
      const auto* const band = reinterpret_cast<const typename Sums::Factors*>(taps + first_tap);
      Sums sums;
      ABREAST_UNROLL_A_LITTLE
      for (int row = 0; row < group_rows; ++row) sums.add(band[row], rows[first_row + row]);
      ABREAST_UNROLL
      for (int set = 0; set < Sets; ++set) {
        const auto& own = sums.sums[set];
        has_nan |= !hn::AllFalse(hn::DFromV<L>(), is_nan((own[0] + own[1]) + (own[2] + own[3])));
        ABREAST_UNROLL
        for (int part = 0; part < group_size; part += quad_size<T>) {
          Columns<L> columns;
          ABREAST_UNROLL
          for (int i = 0; i < quad_size<T>; ++i) columns[i] = sums.result(set, part + i);
          T* const corner = results + set * width * pitch + index * group_size + part;
          store_columns<L>(columns,
                           [&](int i) ABREAST_INLINE_LAMBDA { return corner + i * pitch; });
        }
      }
    }
    return has_nan;
  }

  const signal::Ratio& ratio_;
  const signal::FirJob& job_;
  const signal::Band<T>& band_;
  const signal::BandLayout& layout_;
  signal::PeriodRange periods_;
  int rows_;
  int pitch_;
  Index tile_lines_;
  Index along_;
  Index woven_;
};

template <class T>
void run(const signal::BandPlan& plan, const Launch& launch) {
  const auto& [fir, job] = plan;
  const signal::Period least = signal::Period::of(fir.ratio);
  // Long periods transpose few samples twice; short ones fill the lanes for short signals.
  const Index wanted_samples = std::clamp<Index>(fir.ratio.reach(), 128, 1024);
  const Index results = fir.filters > 1 ? job.target.length : job.target.size();
  const Index lanes = most_sets * width_of<Reals<T>>;
  const Index lanes_per_line =
      fir.filters > 1 ? lanes : std::max<Index>(lanes / job.target.count, 1);
  const Index filling = std::max<Index>(ceil_div(job.target.length, lanes_per_line), group_size);
  const Index multiple = std::min({ceil_div(wanted_samples, least.samples),
                                   ceil_div(std::min<Index>(filling, 1024), least.results)});
  // Coarsely, so that blocks of different lengths mostly share their band.
  const auto grain = static_cast<Index>(std::bit_ceil<std::uint64_t>(ceil_div(multiple, 8)));
  const auto band = signal::band_for<T>(
      fir, group_size,
      round_up(multiple, multiple < group_size ? 1 : std::max<Index>(grain, group_size)));
  if (results <= width_of<Reals<T>> * Index{band->layout.results})
    return BandTiles<T, 1>(plan, *band).run(launch);
  BandTiles<T, most_sets>(plan, *band).run(launch);
}

}  // namespace

template <>
void kernel<this_target>(const signal::BandPlan& plan, const Launch& launch) {
  signal::with_float_type(plan.job.target.dtype, [&]<class T>(T) { run<T>(plan, launch); });
}

}  // namespace abreast
