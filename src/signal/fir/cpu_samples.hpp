#pragma once

#include <algorithm>

#include "signal/cpu_lines.hpp"
#include "signal/fir/extended_line.hpp"

namespace abreast::inline ABREAST_TARGET {

/// `count` samples from `first`, side by side: in the line if they are so, and else in `spare`.
template <class T>
const T* samples_in_a_row(const ExtendedLine<T>& source, Index first, Index count, T* spare) {
  if (source.holds(first, count) && source.line.step == 1) return source.address(first);
  const Index begin = std::clamp<Index>(source.begin - first, 0, count);
  const Index end = std::clamp<Index>(source.begin + source.length - first, 0, count);
  if (begin < end)
    read_values(source.line, first + begin - source.begin, end - begin, spare + begin);
  for (const auto& [from, to] : {std::pair(Index{0}, begin), std::pair(end, count)}) {
    if (source.extension == signal::Extension::constant) {
      std::fill(spare + from, spare + to, source.fill);
    } else {
      for (Index i = from; i < to; ++i) spare[i] = source[first + i];
    }
  }
  return spare;
}

}  // namespace abreast::inline ABREAST_TARGET
