// The plainest schedule: independent work on a grid, with no window and no border.
//
//   for_each_run<Width>(rows, columns, cpu_ns, launch, body)
//
// calls `body(y, x)` for every `Width`-th column x. The last run of a row may overhang it.
#pragma once

#include "core/launch.hpp"
#include "core/portable.hpp"

#if ABREAST_ON_GPU
#include "core/gpu/block.hpp"
#else
#include "core/threads.hpp"
#endif

namespace abreast::inline ABREAST_TARGET {

#if ABREAST_ON_GPU

template <int Width, class Body>
struct RunKernel {
  static constexpr int threads = 256;
  static constexpr int runs = 64;
  static constexpr int rows_at_once = threads / runs;

  ABREAST_INLINE void operator()(const Block& block) const {
    const int x = static_cast<int>(block.x() * runs + block.thread() % runs) * Width;
    const int y = static_cast<int>(block.y() * rows_at_once + block.thread() / runs);
    if (x < columns && y < rows) body(y, x);
  }

  int rows;
  int columns;
  Body body;
};

template <int Width, class Body>
void for_each_run(int rows, int columns, double /*cpu_ns*/, const Launch& launch,
                  const Body& body) {
  using Kernel = RunKernel<Width, Body>;
  launch_blocks(launch,
                {ceil_div(columns, Width * Kernel::runs), ceil_div(rows, Kernel::rows_at_once)}, 0,
                Kernel{rows, columns, body});
}

#else

/// `cpu_ns` is roughly what one column of one row takes.
template <int Width, class Body>
void for_each_run(int rows, int columns, double cpu_ns, const Launch& launch, const Body& body) {
  const int team = threads_for(cpu_ns * rows * columns);
  run_tasks(team, team, [&](Index part) {
    // A copy, so that the compiler can see that storing results does not change it.
    const Body local_body = body;
    const auto end = static_cast<int>(rows * (part + 1) / team);
    for (auto y = static_cast<int>(rows * part / team); y < end; ++y) {
      launch.poll();
      for (int x = 0; x < columns; x += Width) local_body(y, x);
    }
  });
}

#endif

}  // namespace abreast::inline ABREAST_TARGET
