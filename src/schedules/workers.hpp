// Independent tasks, each for one thread.
//
//   for_each_index(count, cpu_ns, launch, body)               calls body(index)
//   for_each_with_slots<V>(count, slots, cpu_ns, launch, body)   calls body(index, Slots<V>, poll)
//
// `cpu_ns` is roughly what one task takes. A long task calls `poll()` now and then.
#pragma once

#include <algorithm>

#include "core/launch.hpp"
#include "core/pool.hpp"
#include "core/portable.hpp"

#if ABREAST_ON_GPU
#include "core/gpu/block.hpp"
#else
#include "core/threads.hpp"
#endif

namespace abreast::inline ABREAST_TARGET {

/// A task's own memory. On a GPU, the slots of neighbouring threads are interleaved.
template <class V>
struct Slots {
  V* first;
  int gpu_pitch;

  ABREAST_INLINE V& operator[](int index) const {
    return first[ABREAST_ON_GPU ? Index{index} * gpu_pitch : index];
  }
  ABREAST_INLINE Slots from(int index) const { return {&(*this)[index], gpu_pitch}; }
};

#if ABREAST_ON_GPU

template <class Body>
struct IndexKernel {
  static constexpr int threads = 128;
  Index count;
  Body body;

  ABREAST_INLINE void operator()(const Block& block) const {
    const Index index = Index{block.x()} * threads + block.thread();
    if (index < count) body(index);
  }
};

template <class Body>
void for_each_index(Index count, double /*cpu_ns*/, const Launch& launch, const Body& body) {
  if (count == 0) return;
  launch_blocks(launch, {ceil_div(count, IndexKernel<Body>::threads)}, 0,
                IndexKernel<Body>{count, body});
}

template <class V, class Body>
struct SlotKernel {
  static constexpr int threads = 64;
  Index count;
  int workers;
  V* memory;  ///< Null if the slots fit shared memory.
  Body body;

  ABREAST_INLINE void operator()(const Block& block) const {
    const int worker = static_cast<int>(block.x()) * threads + block.thread();
    const Slots<V> slots =
        memory != nullptr
            ? Slots<V>{memory + worker, workers}
            : Slots<V>{reinterpret_cast<V*>(block.shared()) + block.thread(), threads};
    for (Index index = worker; index < count; index += workers) body(index, slots, [] {});
  }
};

template <class V, class Body>
void for_each_with_slots(Index count, int slots, double /*cpu_ns*/, const Launch& launch,
                         const Body& body) {
  using Kernel = SlotKernel<V, Body>;
  constexpr Index most_shared_bytes = 48 << 10;
  constexpr Index most_global_bytes = 256 << 20;
  const Index block_bytes = Kernel::threads * Index{sizeof(V)} * slots;
  const bool in_shared = block_bytes <= most_shared_bytes;
  const Index blocks = std::min(ceil_div(count, Kernel::threads),
                                in_shared ? 1 << 20 : ceil_div(most_global_bytes, block_bytes));
  const Allocation memory(in_shared ? 0 : blocks * block_bytes, launch.device, launch.stream);
  launch_blocks(launch, {blocks}, in_shared ? static_cast<int>(block_bytes) : 0,
                Kernel{count, static_cast<int>(blocks * Kernel::threads),
                       in_shared ? nullptr : memory.data<V>(), body});
}

#else

/// For a type that may want more alignment than an allocation has. That takes up to one more of it.
template <class V>
V* aligned(const Allocation& memory) {
  return reinterpret_cast<V*>(
      round_up(reinterpret_cast<std::uintptr_t>(memory.data()), alignof(V)));
}

/// Calls `share(begin, end)` for ranges that together hold `count` tasks.
void for_each_share(Index count, double cpu_ns, const auto& share) {
  constexpr Index shares_per_thread = 8;
  const int team = threads_for(cpu_ns * static_cast<double>(count));
  const Index shares = std::min(count, team == 1 ? 1 : team * shares_per_thread);
  run_tasks(shares, team,
            [&](Index part) { share(count * part / shares, count * (part + 1) / shares); });
}

template <class Body>
void for_each_index(Index count, double cpu_ns, const Launch& launch, const Body& body) {
  const auto between_polls = static_cast<Index>(1e6 / std::max(cpu_ns, 1.0)) + 1;
  for_each_share(count, cpu_ns, [&](Index begin, Index end) {
    for (; begin < end; begin += between_polls) {
      launch.poll();
      for (Index index = begin; index < std::min(begin + between_polls, end); ++index) body(index);
    }
  });
}

template <class V, class Body>
void for_each_with_slots(Index count, int slots, double cpu_ns, const Launch& launch,
                         const Body& body) {
  for_each_share(count, cpu_ns, [&](Index begin, Index end) {
    const Allocation memory((slots + 1) * Index{sizeof(V)});
    const Slots<V> own{aligned<V>(memory), 1};
    for (Index index = begin; index < end; ++index) body(index, own, [&] { launch.poll(); });
  });
}

#endif

}  // namespace abreast::inline ABREAST_TARGET
