// A block takes a square of lines over one split. It fetches the next few samples of each into
// registers while it multiplies the last ones from shared memory.
#include "core/gpu/warp.hpp"
#include "core/target.hpp"
#include "lanes/outer_sums.hpp"
#include "signal/stats/products.hpp"
#include "signal/types.hpp"

namespace abreast {
namespace {

/// Each thread makes `Size` by `Size` products.
template <class T, int Size>
struct Square {
  static constexpr int across = 16;
  static constexpr int threads = across * across;
  static constexpr int resident_blocks = 2;
  static constexpr int side = across * Size;
  static constexpr int depth = 16;
  /// A thread's lines come in runs that one load brings.
  static constexpr int run = std::min(Size, Packet<T>::size);
  using Sums = OuterSums<T, Size, Size>;

  struct Operand {
    alignas(16) T values[2][depth][side + Packet<T>::size];
    const T* firsts[side];
    signal::Series::Standard<T> standards[side];
  };

  signal::ProductPlan plan;

  ABREAST_INLINE static int line_of(int thread_place, int index) {
    return index / run * across * run + thread_place * run + index % run;
  }

  ABREAST_INLINE void operator()(const Block& block) const {
    if (plan.is_symmetric && block.y() > block.x()) return;
    Operand(&operands)[2] = *reinterpret_cast<Operand(*)[2]>(block.shared());
    const Index firsts[] = {Index{block.y()} * side, Index{block.x()} * side};
    const int thread = block.thread();
    const Index begin = block.z() * plan.split_length;
    const Index length = std::min(plan.split_length, plan.rows.lines.length - begin);
    if (thread < 2 * side) {
      const bool is_row = thread < side;
      const signal::Series& series = is_row ? plan.rows : plan.columns;
      const Index line =
          std::min((is_row ? firsts[0] : firsts[1]) + thread % side, series.lines.count - 1);
      operands[thread / side].firsts[thread % side] = &series.lines.line<const T>(line)[begin];
      operands[thread / side].standards[thread % side] = series.standard<T>(line);
    }
    block.barrier();

    T fetched[2][Size];
    const auto fetch = [&](Index at) {
      const Index sample = std::min(at + thread % depth, length - 1);
      ABREAST_UNROLL
      for (int i = 0; i < 2 * Size; ++i) {
        const Index step = (i < Size ? plan.rows : plan.columns).lines.step / Index{sizeof(T)};
        fetched[i / Size][i % Size] =
            operands[i / Size].firsts[i % Size * across + thread / depth][sample * step];
      }
    };
    fetch(0);
    for (Index at = 0; at < length;) {
      Sums tile;
      const bool adds = at > 0;
      for (const Index end = std::min(at + signal::product_block, length); at < end; at += depth) {
        const auto half = static_cast<int>(at / depth % 2);
        ABREAST_UNROLL
        for (int i = 0; i < 2 * Size; ++i) {
          Operand& operand = operands[i / Size];
          const int line = i % Size * across + thread / depth;
          operand.values[half][thread % depth][line] =
              at + thread % depth < length ? operand.standards[line](fetched[i / Size][i % Size])
                                           : 0;
        }
        block.barrier();
        fetch(at + depth);
        multiply(tile, operands, half, thread);
      }
      deliver(tile, block, firsts[0], firsts[1], adds);
    }
  }

  ABREAST_INLINE static void multiply(Sums& tile, const Operand (&operands)[2], int half,
                                      int thread) {
    ABREAST_UNROLL
    for (int sample = 0; sample < depth; ++sample) {
      typename Sums::Factors rows;
      Bundle<T, Size> columns;
      ABREAST_UNROLL
      for (int i = 0; i < Size; ++i) {
        rows.values[i] = operands[0].values[half][sample][line_of(thread / across, i)];
        columns[i] = operands[1].values[half][sample][line_of(thread % across, i)];
      }
      tile.add(rows, columns);
    }
  }

  ABREAST_INLINE void deliver(const Sums& tile, const Block& block, Index first_row,
                              Index first_column, bool adds) const {
    struct alignas(run * sizeof(T)) Run {
      T values[run];
    };
    ABREAST_UNROLL
    for (int i = 0; i < Size; ++i) {
      const Index row = first_row + line_of(block.thread() / across, i);
      ABREAST_UNROLL
      for (int j = 0; j < Size; j += run) {
        const Index column = first_column + line_of(block.thread() % across, j);
        if (row >= plan.rows.lines.count || column >= plan.columns.lines.count) continue;
        Run& place = *reinterpret_cast<Run*>(plan.row_of_sums<T>(block.z(), row) + column);
        Run sum = adds ? place : Run{};
        ABREAST_UNROLL
        for (int k = 0; k < run; ++k) sum.values[k] += tile.sums[j + k][i];
        place = sum;
      }
    }
  }
};

template <class T, int Size>
void run(const signal::ProductPlan& plan, const Launch& launch) {
  using Kernel = Square<T, Size>;
  launch_blocks(launch,
                {ceil_div(plan.columns.lines.count, Kernel::side),
                 ceil_div(plan.rows.lines.count, Kernel::side), plan.splits},
                2 * sizeof(typename Kernel::Operand), Kernel{plan});
}

}  // namespace

template <>
void kernel<this_target>(const signal::ProductPlan& plan, const Launch& launch) {
  signal::with_float_type(plan.rows.lines.dtype, [&]<class T>(T) {
    const bool is_few = std::min(plan.rows.lines.count, plan.columns.lines.count) <= 32;
    is_few ? run<T, 2>(plan, launch) : run<T, 32 / sizeof(T)>(plan, launch);
  });
}

}  // namespace abreast
