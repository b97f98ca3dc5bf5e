// What the threads of a warp do together, and what blocks of one launch tell each other.
#pragma once

#include <cstring>

#include "core/gpu/block.hpp"

#ifdef __CUDACC__
#include <cuda_pipeline_primitives.h>
#endif

namespace abreast::inline ABREAST_TARGET {

/// Sixteen bytes, which move in one instruction.
template <class T>
struct alignas(16) Packet {
  static constexpr int size = 16 / sizeof(T);
  T values[size];
};

template <class T>
ABREAST_INLINE bool is_packet_aligned(const T* address) {
  return reinterpret_cast<std::uintptr_t>(address) % sizeof(Packet<T>) == 0;
}

#ifdef __CUDACC__

ABREAST_INLINE void warp_barrier(const Block& /*block*/) { __syncwarp(); }

/// Whether any thread of the warp passed true. All of them must call this.
ABREAST_INLINE bool warp_any(const Block& /*block*/, bool vote) {
  return __any_sync(~0U, vote) != 0;
}

/// The `value` of another thread of the warp. All of them must call this.
template <class V>
ABREAST_INLINE V from_lane(const Block& /*block*/, V value, int lane) {
  unsigned words[sizeof(V) / sizeof(unsigned)];
  memcpy(words, &value, sizeof value);
  ABREAST_UNROLL
  for (unsigned& word : words) word = __shfl_sync(~0U, word, lane);
  memcpy(&value, words, sizeof value);
  return value;
}

/// Starts a copy of 4, 8 or 16 bytes that needs no register.
template <class V>
ABREAST_INLINE void copy_to_shared(V* shared, const V* global) {
  __pipeline_memcpy_async(shared, global, sizeof(V));
}

/// Asks the second cache for the line that holds `global`.
ABREAST_INLINE void prefetch(const void* global) {
  asm volatile("prefetch.global.L2 [%0];" : : "l"(global));
}

/// Waits for this thread's copies.
ABREAST_INLINE void finish_copies() {
  __pipeline_commit();
  __pipeline_wait_prior(0);
}

/// Blocks of a grid along x start in this order, so each may wait for those before it.
ABREAST_INLINE unsigned turn_of(const Block& block) { return block.x(); }

#else

inline void warp_barrier(const Block& block) { block.self.warp_barrier(); }

template <class V>
V from_lane(const Block& block, V value, int lane) {
  const V theirs = *static_cast<const V*>(block.self.exchange_in_warp(&value, lane));
  warp_barrier(block);
  return theirs;
}

inline bool warp_any(const Block& block, bool vote) {
  for (int span = 1; span < warp_size; span *= 2) {
    vote |= from_lane(block, vote, block.thread() % warp_size ^ span);
  }
  return vote;
}

template <class V>
void copy_to_shared(V* shared, const V* global) {
  std::memcpy(shared, global, sizeof(V));
}

inline void prefetch(const void* /*global*/) {}

inline void finish_copies() {}

inline unsigned turn_of(const Block& block) { return block.grid.x - 1 - block.x(); }

#endif

}  // namespace abreast::inline ABREAST_TARGET
