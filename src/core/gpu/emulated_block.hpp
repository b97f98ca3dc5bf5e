// Runs a grid of GPU blocks on the host, one fiber for each thread.
#pragma once

#include <cstddef>

#include "core/function_ref.hpp"
#include "core/portable.hpp"

namespace abreast::gpu {

/// As little as the smallest supported GPU has.
constexpr int emulated_shared_bytes = 64 << 10;
/// Fills fresh memory, so that reading what nothing wrote changes the result.
constexpr int emulated_poison = 0xA5;

class Fibers;

struct EmulatedThread {
  Index block;
  int thread;
  std::byte* shared;
  Fibers* fibers;

  /// Waits for the whole block; true if any thread passed true.
  bool barrier(bool vote) const;
  void warp_barrier() const;
  /// Waits for the warp, and gives the address that thread `lane` of it passed.
  const void* exchange_in_warp(const void* own, int lane) const;
};

/// Each thread runs alone from one barrier to the next, so a missing barrier changes the result.
/// Throws if threads disagree on their barriers, or write past the shared memory that they asked
/// for.
void emulate_grid(Index blocks, int threads, int shared_bytes,
                  FunctionRef<void(const EmulatedThread&)> body);

}  // namespace abreast::gpu
