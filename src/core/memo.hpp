#pragma once

#include <algorithm>
#include <cstring>
#include <initializer_list>
#include <list>
#include <memory>
#include <span>
#include <vector>

namespace abreast {

/// What `make()` gave for the same settings and values, if this thread used it recently. Each call
/// site has its own memory.
template <class Make>
auto remembered(std::initializer_list<double> settings, std::span<const double> values,
                const Make& make) {
  using Result = const decltype(make());
  struct Entry {
    std::vector<double> key;
    std::shared_ptr<Result> result;
  };
  constexpr std::size_t max_entries = 8;
  constexpr std::size_t max_values = 1 << 17;
  thread_local std::list<Entry> entries;  // Latest first.

  const auto found = std::ranges::find_if(entries, [&](const Entry& entry) {
    return entry.key.size() == settings.size() + values.size() &&
           std::equal(settings.begin(), settings.end(), entry.key.begin()) &&
           (values.empty() ||
            std::memcmp(&entry.key[settings.size()], values.data(), values.size_bytes()) == 0);
  });
  if (found != entries.end()) {
    entries.splice(entries.begin(), entries, found);
    return found->result;
  }
  auto result = std::make_shared<Result>(make());
  if (values.size() <= max_values) {
    std::vector<double> key(settings);
    key.insert(key.end(), values.begin(), values.end());
    entries.push_front({std::move(key), result});
    if (entries.size() > max_entries) entries.pop_back();
  }
  return result;
}

}  // namespace abreast
