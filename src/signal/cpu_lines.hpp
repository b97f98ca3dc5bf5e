// Moves of one line's values on a CPU.
#pragma once

#include <hwy/cache_control.h>

#include <algorithm>
#include <type_traits>

#include "lanes/lanes.hpp"
#include "signal/lines.hpp"

namespace abreast::inline ABREAST_TARGET {

/// Calls `use(step)`, with a constant for the steps that the compiler can make vector code for.
ABREAST_INLINE void with_known_step(Index step, const auto& use) {
  if (step == 1) return use(std::integral_constant<Index, 1>());
  if (step == -1) return use(std::integral_constant<Index, -1>());
  if (step == 2) return use(std::integral_constant<Index, 2>());
  use(step);
}

template <class Source, class T>
void read_values(const signal::Line<Source>& line, Index begin, Index count, T* __restrict values) {
  const Source* const first = &line[begin];
  with_known_step(line.step, [&](auto step) {
    for (Index i = 0; i < count; ++i) values[i] = static_cast<T>(first[i * step]);
  });
}

template <class T>
void write_values(const T* __restrict values, Index count, const signal::Line<T>& line,
                  Index begin) {
  T* const first = &line[begin];
  with_known_step(line.step, [&](auto step) {
    for (Index i = 0; i < count; ++i) first[i * step] = values[i];
  });
}

/// Writes results. Those that no cache can keep go around it, so that they are not read first.
template <class T>
class ResultWriter {
 public:
  /// `weave` lines are written as one.
  ResultWriter(const signal::Lines& target, int weave)
      : bypasses_(target.step == weave * Index{sizeof(T)} && target.length >= least_run &&
                  target.size() * Index{sizeof(T)} >= least_bytes) {}
  ResultWriter(const ResultWriter&) = delete;
  ResultWriter& operator=(const ResultWriter&) = delete;
  ~ResultWriter() {
    if (bypasses_) hwy::FlushStream();
  }

  bool bypasses_cache() const { return bypasses_; }

  void write(const T* values, Index count, const signal::Line<T>& line) const {
    if (!bypasses_) return write_values(values, count, line, 0);
    constexpr Index per_cache_line = 64 / sizeof(T);
    T* const first = line.first;
    const auto head = std::min<Index>(
        -reinterpret_cast<std::uintptr_t>(first) / sizeof(T) % per_cache_line, count);
    const Index end = count - (count - head) % per_cache_line;
    std::copy_n(values, head, first);
    for (Index i = head; i < end; i += width_of<Reals<T>>) {
      hn::Stream(load<Reals<T>>(values + i), hn::ScalableTag<T>(), first + i);
    }
    std::copy(values + end, values + count, first + end);
  }

 private:
  static constexpr Index least_run = 1024;
  static constexpr Index least_bytes = 16 << 20;
  bool bypasses_;
};

/// Asks the cache for a stretch of memory a little at a time, in between the arithmetic.
class Prefetcher {
 public:
  Prefetcher() = default;
  /// For `count` samples from `begin`, over `turns` calls of `advance`.
  template <class T>
  Prefetcher(const signal::Line<T>& line, Index begin, Index count, Index turns)
      : next_(reinterpret_cast<const char*>(&line[line.step < 0 ? begin + count : begin])),
        left_(ceil_div(count * std::abs(line.step) * Index{sizeof(T)}, cache_line)),
        per_turn_(ceil_div(left_, turns)) {}

  ABREAST_INLINE void advance() {
    const Index lines = std::min(per_turn_, left_);
    for (Index i = 0; i < lines; ++i, next_ += cache_line) __builtin_prefetch(next_, 0, 2);
    left_ -= lines;
  }

 private:
  static constexpr Index cache_line = 64;
  const char* next_ = nullptr;
  Index left_ = 0;
  Index per_turn_ = 0;
};

}  // namespace abreast::inline ABREAST_TARGET
