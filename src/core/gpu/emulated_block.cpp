#include "core/gpu/emulated_block.hpp"

#include <ucontext.h>

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "core/fail.hpp"
#include "core/threads.hpp"

namespace abreast::gpu {

/// The threads of one block at a time.
class Fibers {
 public:
  Fibers(int threads, int shared_bytes, FunctionRef<void(const EmulatedThread&)> body)
      : body_(body),
        shared_bytes_(shared_bytes),
        shared_(shared_bytes + guard_bytes),
        contexts_(threads),
        offers_(threads),
        stacks_(new std::byte[stack_bytes * threads]) {}

  void run_block(Index block) {
    block_ = block;
    std::ranges::fill(shared_, std::byte{emulated_poison});
    const int threads = static_cast<int>(contexts_.size());
    for (int thread = 0; thread < threads; ++thread) prepare(thread);
    finished_ = 0;
    // Both orders are used, since a race may be hidden by one of them.
    for (bool reversed = block % 2 == 1; finished_ == 0; reversed = !reversed) {
      const int warps = ceil_div(threads, warp_threads);
      for (int turn = 0; turn < warps; ++turn) {
        const int first = (reversed ? warps - 1 - turn : turn) * warp_threads;
        run_warp(first, std::min(warp_threads, threads - first), reversed);
      }
      verdict_ = std::exchange(votes_, false);
    }
    if (finished_ != threads) fail(ErrorKind::runtime, "emulation: a barrier was left out");
    if (std::count(shared_.begin() + shared_bytes_, shared_.end(), std::byte{emulated_poison}) !=
        guard_bytes) {
      fail(ErrorKind::runtime, "emulation: a write went past the end of shared memory");
    }
  }

  bool barrier(bool vote) {
    votes_ |= vote;
    swapcontext(&contexts_[running_], &scheduler_);
    return verdict_;
  }

  void warp_barrier() {
    ++at_warp_barrier_;
    swapcontext(&contexts_[running_], &scheduler_);
  }

  const void* exchange_in_warp(const void* own, int lane) {
    offers_[running_] = own;
    warp_barrier();
    return offers_[running_ - running_ % warp_threads + lane];
  }

 private:
  static constexpr int warp_threads = 32;
  static constexpr std::size_t stack_bytes = 64 << 10;
  static constexpr int guard_bytes = 4096;
  static inline thread_local Fibers* current = nullptr;

  /// Up to the block's next barrier.
  void run_warp(int first, int threads, bool reversed) {
    do {
      at_warp_barrier_ = 0;
      for (int turn = 0; turn < threads; ++turn) {
        running_ = first + (reversed ? threads - 1 - turn : turn);
        current = this;
        swapcontext(&scheduler_, &contexts_[running_]);
      }
      reversed = !reversed;
    } while (at_warp_barrier_ == threads);
    if (at_warp_barrier_ != 0) fail(ErrorKind::runtime, "emulation: a warp's barrier was left out");
  }

  void prepare(int thread) {
    ucontext_t& context = contexts_[thread];
    getcontext(&context);
    context.uc_stack = {
        .ss_sp = &stacks_[stack_bytes * thread], .ss_flags = 0, .ss_size = stack_bytes};
    context.uc_link = &scheduler_;
    makecontext(
        &context,
        [] {
          Fibers& fibers = *current;
          fibers.body_({fibers.block_, fibers.running_, fibers.shared_.data(), &fibers});
          ++fibers.finished_;
        },
        0);
  }

  FunctionRef<void(const EmulatedThread&)> body_;
  int shared_bytes_;
  std::vector<std::byte> shared_;
  std::vector<ucontext_t> contexts_;
  std::vector<const void*> offers_;
  std::unique_ptr<std::byte[]> stacks_;
  ucontext_t scheduler_{};
  Index block_ = 0;
  int running_ = 0;
  int finished_ = 0;
  int at_warp_barrier_ = 0;
  bool votes_ = false;
  bool verdict_ = false;
};

bool EmulatedThread::barrier(bool vote) const { return fibers->barrier(vote); }

void EmulatedThread::warp_barrier() const { fibers->warp_barrier(); }

const void* EmulatedThread::exchange_in_warp(const void* own, int lane) const {
  return fibers->exchange_in_warp(own, lane);
}

void emulate_grid(Index blocks, int threads, int shared_bytes,
                  FunctionRef<void(const EmulatedThread&)> body) {
  if (shared_bytes > emulated_shared_bytes || threads > 1024) {
    fail(ErrorKind::runtime, "emulation: {} threads with {} shared bytes do not fit a block",
         threads, shared_bytes);
  }
  run_tasks(1, 1, [&](Index /*only*/) {
    Fibers fibers(threads, shared_bytes, body);
    // Last to first, since a GPU promises no order.
    for (Index block = blocks - 1; block >= 0; --block) fibers.run_block(block);
  });
}

}  // namespace abreast::gpu
