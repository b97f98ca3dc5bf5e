#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "core/portable.hpp"

namespace abreast::shape {

/// The golden ratio of 2^32. Its multiples stay evenly spread, and fall into line with no pattern.
constexpr std::uint32_t golden_step = 0x9E3779B9;

/// Up to `most` different indices below `count`, of which any first few are spread evenly.
inline std::vector<Index> spread_order(Index count, Index most) {
  std::vector<Index> order;
  std::vector<bool> is_taken(count);
  for (std::uint32_t phase = 0; std::ssize(order) < std::min(count, most); phase += golden_step) {
    const Index index = count * phase >> 32;
    if (!is_taken[index]) order.push_back(index);
    is_taken[index] = true;
  }
  return order;
}

}  // namespace abreast::shape
