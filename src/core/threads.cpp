#include "core/threads.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <charconv>
#include <cstdlib>
#include <mutex>
#include <optional>
#include <utility>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#include "abreast/core/runtime.hpp"
#include "core/fail.hpp"
#include "core/pool.hpp"

namespace abreast {
namespace {

constexpr int max_thread_count = 4096;
std::atomic<int> thread_count = 0;
/// The other threads are busy with tasks of the same call, so work within a task stays on this one.
thread_local bool is_in_team = false;

class Membership {
 public:
  Membership() : was_in_team_(std::exchange(is_in_team, true)) {}
  ~Membership() { is_in_team = was_in_team_; }

 private:
  bool was_in_team_;
};

/// Libraries built with -ffast-math switch whole threads to flushing denormals.
class DefaultFloatMode {
 public:
#ifdef __x86_64__
  // Ten times quicker than <cfenv>, which also saves the x87 unit.
  DefaultFloatMode() { _mm_setcsr(_MM_MASK_MASK); }
  ~DefaultFloatMode() { _mm_setcsr(saved_); }

 private:
  unsigned saved_ = _mm_getcsr();
#else
  DefaultFloatMode() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatMode() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_{};
#endif
};

/// TBB's workers, which are joined before a `fork` so that the child can start its own.
class Workers {
 public:
  static Workers& instance() {
    static auto* workers = new Workers;  // Calls may still be running at exit.
    return *workers;
  }

  /// False in a child whose parent had other threads in TBB: it has the workers' locks, but not
  /// them.
  bool are_usable() const { return usable_; }

  /// Each calling thread has its own, since a full one would keep the caller from its own work.
  tbb::task_arena& arena() {
    static const int processors = tbb::info::default_concurrency();
    const int size = std::min(threads(), processors);
    if (!own_arena || own_arena->max_concurrency() != size) {
      const std::lock_guard lock(mutex_);
      if (!scheduler_) scheduler_ = tbb::task_scheduler_handle(tbb::attach());
      own_arena.emplace(size);
    }
    return *own_arena;
  }

 private:
  Workers() {
    pthread_atfork([] { instance().pause(); }, [] { instance().mutex_.unlock(); },
                   [] {
                     instance().usable_ = instance().joined_;
                     instance().mutex_.unlock();
                   });
  }

  void pause() {
    mutex_.lock();
    if (!usable_) return;
    own_arena.reset();
    if (scheduler_) joined_ = tbb::finalize(scheduler_, std::nothrow);
    // Other threads' arenas live on, so the next fork must try again.
    if (!joined_) scheduler_ = tbb::task_scheduler_handle(tbb::attach());
  }

  static inline thread_local std::optional<tbb::task_arena> own_arena;
  std::mutex mutex_;
  tbb::task_scheduler_handle scheduler_;
  bool joined_ = true;
  bool usable_ = true;
};

int default_thread_count() {
  const char* setting = std::getenv("ABREAST_THREADS");
  const std::string_view text = setting == nullptr ? "" : setting;
  int count = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  if (!text.empty() &&
      (error != std::errc() || end != text.end() || count < 0 || count > max_thread_count)) {
    fail(ErrorKind::value, "ABREAST_THREADS is '{}'; allowed are 1 to {}, or 0 for all CPUs", text,
         max_thread_count);
  }
  return count > 0 ? count : tbb::info::default_concurrency();
}

}  // namespace

void set_threads(int count) {
  if (count < 0 || count > max_thread_count) {
    fail(ErrorKind::value, "set_threads: count is {}; allowed are 1 to {}, or 0 for the default",
         count, max_thread_count);
  }
  thread_count = count;
}

int threads() {
  if (thread_count == 0) thread_count = default_thread_count();
  return thread_count;
}

int threads_for(double nanoseconds) {
  // Handing work to another core and waiting for it takes a few microseconds.
  constexpr double least_share_ns = 10'000;
  if (is_in_team) return 1;
  return static_cast<int>(std::clamp<double>(nanoseconds / least_share_ns, 1, threads()));
}

void run_tasks(Index count, int max_threads, FunctionRef<void(Index)> task) {
  const bool is_alone = count <= 1 || max_threads <= 1 || !Workers::instance().are_usable();
  const int team = static_cast<int>(std::min<Index>(count, max_threads));
  if (is_alone) {
    const DefaultFloatMode mode;
    for (Index index = 0; index < count; ++index) task(index);
    return;
  }
  // A thread has the same share in every call, whose data may still be in its cache. When that is
  // done, it helps with the others'.
  struct alignas(64) Share {
    std::atomic<Index> next;
    Index end;
  };
  const Allocation memory(team * Index{sizeof(Share)});
  const auto shares = memory.data<Share>();
  for (int i = 0; i < team; ++i) new (shares + i) Share{count * i / team, count * (i + 1) / team};
  const auto work = [&](int thread) {
    const Membership membership;
    const DefaultFloatMode mode;
    for (int i = 0; i < team; ++i) {
      Share& share = shares[(thread + i) % team];
      while (share.next < share.end) {
        if (const Index index = share.next++; index < share.end) task(index);
      }
    }
  };
  Workers::instance().arena().execute(
      [&] { tbb::parallel_for(0, team, work, tbb::static_partitioner()); });
}

}  // namespace abreast
