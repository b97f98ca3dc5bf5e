// The block interface that GPU schedules are written on, for CUDA and for its host emulation.
//
// A GPU kernel is a struct that holds its arguments, with `static constexpr int threads` and
// `void operator()(const Block&) const`.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>

#include "abreast/core/error.hpp"
#include "core/gpu/emulated_block.hpp"
#include "core/gpu/runtime.hpp"
#include "core/launch.hpp"
#include "core/portable.hpp"

namespace abreast::inline ABREAST_TARGET {

constexpr int warp_size = 32;

/// How many blocks to run.
struct Grid {
  Index x;
  Index y = 1;
  Index z = 1;
};

inline void check_grid(const Grid& grid) {
  if (std::max(grid.x, grid.y) > INT32_MAX) {
    throw Error(ErrorKind::value, "an axis is too long for a GPU, at more than 2^31 tiles");
  }
}

/// A kernel may name the `resident_blocks` that must fit a multiprocessor, to limit its registers.
template <class Kernel>
constexpr int resident_blocks() {
  if constexpr (requires { Kernel::resident_blocks; }) return Kernel::resident_blocks;
  return 1;
}

#ifdef __CUDACC__

struct Block {
  unsigned first_y;
  Index first_z;

  ABREAST_INLINE unsigned x() const { return blockIdx.x; }
  ABREAST_INLINE unsigned y() const { return first_y + blockIdx.y; }
  ABREAST_INLINE Index z() const { return first_z + blockIdx.z; }
  ABREAST_INLINE int thread() const { return static_cast<int>(threadIdx.x); }
  /// Aligned to 16 bytes.
  ABREAST_INLINE std::byte* shared() const {
    extern __shared__ __align__(16) unsigned char memory[];
    return reinterpret_cast<std::byte*>(memory);
  }
  ABREAST_INLINE void barrier() const { __syncthreads(); }
  /// A barrier that tells whether any thread passed true.
  ABREAST_INLINE bool any(bool vote) const { return __syncthreads_or(vote) != 0; }
};

// Each returns the value from before the change.
ABREAST_INLINE unsigned atomic_add(unsigned* at, unsigned value) { return atomicAdd(at, value); }
ABREAST_INLINE unsigned atomic_max(unsigned* at, unsigned value) { return atomicMax(at, value); }
ABREAST_INLINE unsigned atomic_or(unsigned* at, unsigned value) { return atomicOr(at, value); }
ABREAST_INLINE unsigned atomic_xor(unsigned* at, unsigned value) { return atomicXor(at, value); }
ABREAST_INLINE unsigned atomic_swap(unsigned* at, unsigned value) { return atomicExch(at, value); }
ABREAST_INLINE void atomic_max(long long* at, long long value) { atomicMax(at, value); }
/// As `atomic_add`, but quicker when every thread of a warp calls it for the same place.
ABREAST_INLINE void warp_add(unsigned* at, unsigned value) {
#if __CUDA_ARCH__ >= 800
  value = __reduce_add_sync(~0U, value);
#else
  for (int span = warp_size / 2; span > 0; span /= 2) value += __shfl_xor_sync(~0U, value, span);
#endif
  if (threadIdx.x % warp_size == 0) atomicAdd(at, value);
}
/// Byte i of the result is the one of (`low`, `high`) that nibble i of `picks` numbers. A nibble
/// of 8 or more gives 0, provided that all the bytes are below 128.
ABREAST_INLINE unsigned pick_bytes(unsigned low, unsigned high, unsigned picks) {
  unsigned picked;
  asm("prmt.b32 %0, %1, %2, %3;" : "=r"(picked) : "r"(low), "r"(high), "r"(picks));
  return picked;
}
/// Other blocks see this thread's earlier writes before its later ones.
ABREAST_INLINE void fence() { __threadfence(); }

template <class Kernel>
__global__ void __launch_bounds__(Kernel::threads, resident_blocks<Kernel>())
    run_block(const __grid_constant__ Kernel kernel, Block block) {
  kernel(block);
}

template <class Kernel>
void launch_blocks(const Launch& launch, const Grid& grid, int shared_bytes, const Kernel& kernel) {
  constexpr int default_shared_bytes = 48 << 10;
  constexpr Index most = 65535;  // Blocks along y or z in one launch.
  check_grid(grid);
  gpu::Runtime& runtime = gpu::runtime(launch.device);
  runtime.submit([&] {
    if (shared_bytes > default_shared_bytes) {
      // Always the maximum, so that calls from two threads cannot undo each other's setting.
      cudaFuncSetAttribute(run_block<Kernel>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                           runtime.shared_bytes());
    }
    const auto stream = static_cast<cudaStream_t>(launch.stream.handle);
    for (Index z = 0; z < grid.z; z += most) {
      for (Index y = 0; y < grid.y; y += most) {
        const dim3 part(grid.x, std::min(most, grid.y - y), std::min(most, grid.z - z));
        run_block<<<part, Kernel::threads, shared_bytes, stream>>>(
            kernel, Block{static_cast<unsigned>(y), z});
      }
    }
  });
}

#else

struct Block {
  const gpu::EmulatedThread& self;

  const Grid& grid;

  unsigned x() const { return self.block % grid.x; }
  unsigned y() const { return self.block / grid.x % grid.y; }
  Index z() const { return self.block / grid.x / grid.y; }
  int thread() const { return self.thread; }
  std::byte* shared() const { return self.shared; }
  void barrier() const { self.barrier(false); }
  bool any(bool vote) const { return self.barrier(vote); }
};

inline unsigned atomic_add(unsigned* at, unsigned value) { return std::exchange(*at, *at + value); }
inline unsigned atomic_max(unsigned* at, unsigned value) {
  return std::exchange(*at, std::max(*at, value));
}
inline unsigned atomic_or(unsigned* at, unsigned value) { return std::exchange(*at, *at | value); }
inline unsigned atomic_xor(unsigned* at, unsigned value) { return std::exchange(*at, *at ^ value); }
inline unsigned atomic_swap(unsigned* at, unsigned value) { return std::exchange(*at, value); }
inline void atomic_max(long long* at, long long value) { *at = std::max(*at, value); }
inline void warp_add(unsigned* at, unsigned value) { *at += value; }
inline unsigned pick_bytes(unsigned low, unsigned high, unsigned picks) {
  unsigned picked = 0;
  for (int byte = 0; byte < 4; ++byte, picks >>= 4) {
    const unsigned word = (picks & 4) != 0 ? high : low;
    if ((picks & 8) == 0) picked |= (word >> (picks & 3) * 8 & 0xFF) << byte * 8;
  }
  return picked;
}
inline void fence() {}

template <class Kernel>
void launch_blocks(const Launch& /*launch*/, const Grid& grid, int shared_bytes,
                   const Kernel& kernel) {
  check_grid(grid);
  gpu::emulate_grid(grid.x * grid.y * grid.z, Kernel::threads, shared_bytes,
                    [&](const gpu::EmulatedThread& thread) { kernel(Block{thread, grid}); });
}

#endif

}  // namespace abreast::inline ABREAST_TARGET
