// A task takes a square of lines over one split, and transposes a block of it at a time.
#include "signal/stats/products.hpp"

#include "core/hints.hpp"
#include "core/target.hpp"
#include "lanes/cpu_rearrange.hpp"
#include "lanes/outer_sums.hpp"
#include "schedules/workers.hpp"
#include "signal/cpu_lines.hpp"
#include "signal/types.hpp"

namespace abreast {
namespace {

using signal::product_block;

template <class T, int Sets>
class Square {
 public:
  using L = Reals<T>;
  static constexpr int width = width_of<L>;
  static constexpr int tile_rows = std::min(4, width);
  static constexpr int panel_lines = Sets * width;
  static constexpr int side = 768 / sizeof(T);
  using Sums = OuterSums<T, tile_rows, Sets>;
  using Panel = Bundle<L, Sets>[product_block];

  explicit Square(const signal::ProductPlan& plan)
      : plan_(plan), memory_(2 * side / panel_lines * Index{sizeof(Panel)}) {}

  void run(Index first_row, Index first_column, Index split) const {
    const bool is_diagonal = plan_.is_symmetric && first_row == first_column;
    Panel* const columns = memory_.data<Panel>();
    Panel* const rows = is_diagonal ? columns : columns + side / panel_lines;
    const Index begin = split * plan_.split_length;
    const Index end = std::min(begin + plan_.split_length, plan_.rows.lines.length);
    const Index column_count = std::min<Index>(side, plan_.columns.lines.count - first_column);
    const Side column_side(plan_.columns, first_column);
    const Side row_side(plan_.rows, first_row);
    for (Index at = begin; at < end; at += product_block) {
      const auto count = static_cast<int>(std::min<Index>(product_block, end - at));
      column_side.pack(at, count, columns);
      if (!is_diagonal) row_side.pack(at, count, rows);
      for (int column = 0; column < column_count; column += panel_lines) {
        const Index row_count = std::min<Index>(is_diagonal ? column + panel_lines : side,
                                                plan_.rows.lines.count - first_row);
        for (int row = 0; row < row_count; row += tile_rows) {
          const T* const factors =
              reinterpret_cast<const T*>(rows[row / panel_lines]) + row % panel_lines;
          multiply(factors, columns[column / panel_lines], count,
                   plan_.row_of_sums<T>(split, first_row + row) + first_column + column,
                   row_count - row, column_count - column, at > begin);
        }
      }
    }
  }

 private:
  /// The lines of one side of the square. The last stands in for those that a panel lacks.
  class Side {
   public:
    Side(const signal::Series& series, Index first)
        : groups_(static_cast<int>(
              round_up(std::min<Index>(side, series.lines.count - first), panel_lines) / width)) {
      for (int i = 0; i < groups_ * width; ++i) {
        const Index line = std::min(first + i, series.lines.count - 1);
        const auto [mean, rest_of_mean, scale] = series.standard<T>(line);
        lines_[i] = series.lines.line<const T>(line);
        means_[i] = mean;
        rests_[i] = rest_of_mean;
        scales_[i] = scale;
      }
    }

    void pack(Index at, int count, Panel* panels) const {
      T spare[width][product_block];
      for (int group = 0; group < groups_; ++group) {
        const int first = group * width;
        const T* starts[width];
        for (int lane = 0; lane < width; ++lane) {
          const signal::Line<const T>& line = lines_[first + lane];
          starts[lane] = count == product_block && line.step == 1 ? &line[at] : spare[lane];
          if (starts[lane] != spare[lane]) continue;
          read_values(line, at, count, spare[lane]);
          std::fill(spare[lane] + count, spare[lane] + round_up(count, quad_size<T>), T{0});
        }
        const signal::Series::Standard<L> standard{load<L>(means_ + first), load<L>(rests_ + first),
                                                   load<L>(scales_ + first)};
        for (int sample = 0; sample < count; sample += quad_size<T>) {
          const Columns<L> turned = load_columns<L>(
              [&](int lane) ABREAST_INLINE_LAMBDA { return starts[lane] + sample; });
          ABREAST_UNROLL
          for (int i = 0; i < quad_size<T>; ++i)
            panels[group / Sets][sample + i][group % Sets] = standard(turned[i]);
        }
      }
    }

   private:
    int groups_;
    signal::Line<const T> lines_[side];
    T means_[side];
    T rests_[side];
    T scales_[side];
  };

  [[gnu::noinline]] void multiply(const T* factors, const Panel& columns, int count, T* corner,
                                  Index rows_left, Index columns_left, bool adds) const {
    for (Index row = 0; row < std::min<Index>(rows_left, tile_rows); ++row) {
      __builtin_prefetch(corner + row * plan_.pitch);
      __builtin_prefetch(corner + row * plan_.pitch + panel_lines - 1);
    }
    Sums tile;
    ABREAST_UNROLL_A_LITTLE
    for (int sample = 0; sample < count; ++sample) {
      tile.add(*reinterpret_cast<const typename Sums::Factors*>(factors + sample * panel_lines),
               columns[sample]);
    }
    ABREAST_UNROLL
    for (int i = 0; i < tile_rows * Sets; ++i) {
      const int row = i / Sets;
      const int set = i % Sets;
      if (row >= rows_left || set * width >= columns_left) continue;
      T* const place = corner + row * plan_.pitch + set * width;
      store(adds ? load<L>(place) + tile.sums[set][row] : tile.sums[set][row], place);
    }
  }

  const signal::ProductPlan& plan_;
  Allocation memory_;
};

template <class T, int Sets>
void run(const signal::ProductPlan& plan, const Launch& launch) {
  constexpr Index side = Square<T, Sets>::side;
  const Index down = ceil_div(plan.rows.lines.count, side);
  const Index across = ceil_div(plan.columns.lines.count, side);
  const Index tasks = down * across * plan.splits;
  const auto products = static_cast<double>(plan.rows.lines.count * plan.columns.lines.count + 64);
  run_tasks(tasks, threads_for(0.02 * products * static_cast<double>(plan.rows.lines.length)),
            [&](Index task) {
              const Index row = task / plan.splits / across;
              const Index column = task / plan.splits % across;
              launch.poll();
              if (!plan.is_symmetric || row <= column)
                Square<T, Sets>(plan).run(row * side, column * side, task % plan.splits);
            });
}

}  // namespace

template <>
void kernel<this_target>(const signal::ProductPlan& plan, const Launch& launch) {
  signal::with_float_type(plan.rows.lines.dtype, [&]<class T>(T) {
    plan.columns.lines.count <= width_of<Reals<T>> ? run<T, 1>(plan, launch)
                                                   : run<T, 3>(plan, launch);
  });
}

}  // namespace abreast
