// Tables that are slow to make and likely to be wanted again.
#pragma once

#include <initializer_list>
#include <memory>
#include <span>

#include "core/function_ref.hpp"
#include "core/portable.hpp"

namespace abreast {

/// Everything that a table depends on.
struct MemoKey {
  std::initializer_list<double> settings;
  std::span<const double> values = {};
};

std::shared_ptr<const void> recall(const void* site, const MemoKey& key, Index rough_bytes,
                                   FunctionRef<std::shared_ptr<const void>()> make);
void forget_memos();

/// What `make()` gave for the same key at this call site, if that was recent.
template <class Make>
auto remembered(const MemoKey& key, Index rough_bytes, const Make& make) {
  using Result = const decltype(make());
  static char site;
  return std::static_pointer_cast<Result>(
      recall(&site, key, rough_bytes, [&] { return std::make_shared<Result>(make()); }));
}

}  // namespace abreast
