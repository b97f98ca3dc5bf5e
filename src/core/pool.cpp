#include "core/pool.hpp"

#include <oneapi/tbb/spin_mutex.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <deque>
#include <list>
#include <mutex>

#include "abreast/core/runtime.hpp"
#include "core/fail.hpp"
#include "core/gpu/runtime.hpp"
#include "core/memo.hpp"
#include "core/table.hpp"

namespace abreast {
namespace {

/// Sizes step by a sixteenth, so that arrays of nearly one size share blocks.
Index size_class(Index bytes) {
  const auto power = static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(bytes)));
  return round_up(std::max<Index>(bytes, 1), std::max<Index>(power / 16, 256));
}

void* allocate_host(Index bytes) {
  // Huge pages spare large arrays most of their page faults and TLB misses.
  constexpr Index huge_page = Index{2} << 20;
  const bool large = bytes >= 2 * huge_page;
  void* address = nullptr;
  if (posix_memalign(&address, large ? huge_page : 64, bytes) != 0) return nullptr;
  if (large) madvise(address, bytes, MADV_HUGEPAGE);
  return address;
}

}  // namespace

class Pool {
 public:
  using Block = Allocation::Block;

  static Pool& of(Device device, bool pinned = false) {
    gpu::Runtime* gpu = device.is_gpu() ? &gpu::runtime(device) : nullptr;
    const std::lock_guard lock(mutex());
    for (Pool& pool : all()) {
      if (pool.gpu_ == gpu && pool.pinned_ == pinned) return pool;
    }
    return all().emplace_back(gpu, pinned);
  }

  static void release_all() {
    std::unique_lock lock(mutex());
    for (Pool& pool : all()) {
      pool.use_.peak = pool.use_.in_use;
      pool.trim(0, lock);
    }
  }

  Pool(gpu::Runtime* gpu, bool pinned)
      : gpu_(gpu),
        pinned_(pinned),
        cache_limit_((on_gpu() ? gpu->info().memory : host_memory()) / cached_share) {}

  Block take(Index wanted, Stream stream) {
    if (wanted > max_bytes) fail_to_allocate(wanted);
    Block block{nullptr, size_class(wanted), on_gpu() ? gpu_->stream_id(stream) : 0};
    std::unique_lock lock(mutex());
    const auto match = std::find_if(cache_.rbegin(), cache_.rend(), [&](const Block& cached) {
      return cached.bytes == block.bytes && cached.stream_id == block.stream_id;
    });
    if (match != cache_.rend()) {
      block = *match;
      cache_.erase(std::next(match).base());
      use_.cached -= block.bytes;
    } else {
      block.address = allocate(block.bytes, lock);
      if (block.address == nullptr) {
        trim(0, lock);
        block.address = allocate(block.bytes, lock);
      }
      if (block.address == nullptr) fail_to_allocate(wanted);
      ++use_.allocations;
    }
    use_.in_use += block.bytes;
    use_.peak = std::max(use_.peak, use_.in_use);
    return block;
  }

  void give_back(const Block& block, bool shared) noexcept {
    if (shared) gpu_->synchronize_all();
    std::unique_lock lock(mutex());
    use_.in_use -= block.bytes;
    use_.cached += block.bytes;
    cache_.push_back(block);
    trim(std::min(cache_limit_, std::max(least_cache_limit, cached_peaks * use_.peak)), lock);
  }

  MemoryUse use() const {
    const std::lock_guard lock(mutex());
    return use_;
  }

 private:
  static constexpr Index max_bytes = Index{1} << 56;
  // The cache is bounded by the device's memory, and by what the program has needed.
  static constexpr Index cached_share = 8;
  static constexpr Index cached_peaks = 4;
  static constexpr Index least_cache_limit = Index{128} << 20;
  static constexpr std::size_t max_cached_blocks = 1024;

  // Both outlive `main`, as arrays may. The lock is held for less time than sleeping on it would
  // take.
  static std::list<Pool>& all() {
    static auto* pools = new std::list<Pool>;
    return *pools;
  }
  static tbb::spin_mutex& mutex() {
    static auto* shared = [] {
      const auto unlock = [] { mutex().unlock(); };
      pthread_atfork([] { mutex().lock(); }, unlock, unlock);
      return new tbb::spin_mutex;
    }();
    return *shared;
  }

  bool on_gpu() const { return gpu_ != nullptr && !pinned_; }

  // The system's allocators are slow and may wait for the GPU, so they run without the lock.
  void* allocate(Index bytes, std::unique_lock<tbb::spin_mutex>& lock) {
    lock.unlock();
    void* address = gpu_ != nullptr ? gpu_->allocate(bytes, pinned_) : allocate_host(bytes);
    lock.lock();
    return address;
  }

  void trim(Index limit, std::unique_lock<tbb::spin_mutex>& lock) noexcept {
    while (use_.cached > limit || cache_.size() > max_cached_blocks) {
      const Block oldest = cache_.front();
      cache_.pop_front();
      use_.cached -= oldest.bytes;
      lock.unlock();
      gpu_ != nullptr ? gpu_->release(oldest.address, pinned_) : std::free(oldest.address);
      lock.lock();
    }
  }

  [[noreturn]] void fail_to_allocate(Index bytes) const {
    fail(ErrorKind::memory, "out of memory on {}: could not allocate {} bytes",
         on_gpu() ? gpu_->info().device.str() : "the host", bytes);
  }

  gpu::Runtime* gpu_;
  bool pinned_;
  Index cache_limit_;
  std::deque<Block> cache_;  // Oldest first.
  MemoryUse use_;
};

static Pool& host_pool() {
  static Pool& pool = Pool::of(Device::cpu());
  return pool;
}

Index host_memory() { return sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGE_SIZE); }

Allocation::Allocation(Index bytes, Device device, Stream stream)
    : pool_(device.is_gpu() ? Pool::of(device) : host_pool()),
      block_(pool_.take(bytes, stream)),
      stream_(stream) {}

Allocation::Allocation(Index bytes, PinnedFor pinned)
    : pool_(Pool::of(pinned.gpu, true)), block_(pool_.take(bytes, {})) {}

Allocation::~Allocation() { pool_.give_back(block_, shared_); }

MemoryUse memory_use(Device device) { return Pool::of(device).use(); }

void release_memory() {
  forget_memos();
  forget_tables();
  Pool::release_all();
}

}  // namespace abreast
