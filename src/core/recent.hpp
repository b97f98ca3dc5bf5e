#pragma once

#include <pthread.h>

#include <algorithm>
#include <list>
#include <mutex>

#include "core/portable.hpp"

namespace abreast {

/// The entries that this process used last, as many as fit. An `Entry` tells its `size()` in bytes.
template <class Entry, std::size_t MaxEntries, Index MaxBytes>
class Recent {
 public:
  static Recent& instance() {
    static auto* recent = [] {
      const auto unlock = [] { instance().mutex_.unlock(); };
      pthread_atfork([] { instance().mutex_.lock(); }, unlock, unlock);
      return new Recent;  // Calls may still be running at exit.
    }();
    return *recent;
  }

  /// The `value` of the entry that matches, or an empty one.
  auto find(const auto& matches) {
    const std::lock_guard lock(mutex_);
    const auto found = std::ranges::find_if(entries_, matches);
    if (found == entries_.end()) return decltype(found->value)();
    entries_.splice(entries_.begin(), entries_, found);
    return found->value;
  }

  /// Larger ones would push out too many others.
  static bool is_worth_keeping(Index bytes) { return bytes <= MaxBytes / 4; }

  void add(Entry entry) {
    std::list<Entry> dropped;  // They go after the lock does.
    const std::lock_guard lock(mutex_);
    bytes_ += entry.size();
    entries_.push_front(std::move(entry));
    while (entries_.size() > MaxEntries || bytes_ > MaxBytes) {
      bytes_ -= entries_.back().size();
      dropped.splice(dropped.end(), entries_, std::prev(entries_.end()));
    }
  }

  void clear() {
    std::list<Entry> dropped;
    const std::lock_guard lock(mutex_);
    dropped.swap(entries_);
    bytes_ = 0;
  }

 private:
  std::mutex mutex_;
  std::list<Entry> entries_;  // Latest first.
  Index bytes_ = 0;
};

}  // namespace abreast
