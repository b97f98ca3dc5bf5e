#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <string_view>

#include "core/fail.hpp"

namespace abreast {

/// The enumerator whose place in `names` has `name`.
template <class Enum>
Enum parse_name(std::string_view argument, std::string_view name,
                std::span<const std::string_view> names) {
  const auto found = std::ranges::find(names, name);
  if (found != names.end()) return static_cast<Enum>(found - names.begin());
  fail(ErrorKind::value, "{} is '{}'; allowed are {} and {}", argument, name,
       fmt::join(names.first(names.size() - 1), ", "), names.back());
}

}  // namespace abreast
