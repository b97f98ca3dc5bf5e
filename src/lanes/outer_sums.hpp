#pragma once

#include "core/hints.hpp"
#include "lanes/lanes.hpp"

namespace abreast::inline ABREAST_TARGET {

/// A block of a matrix product in registers: `Size` rows by `Sets` sets of lanes.
template <class T, int Size, int Sets>
struct OuterSums {
  using L = Reals<T>;

  struct alignas(Size * sizeof(T) % 16 == 0 ? 16 : sizeof(T)) Factors {
    T values[Size];
  };

  Bundle<Bundle<L, Size>, Sets> sums;

  ABREAST_INLINE OuterSums() {
    ABREAST_UNROLL
    for (int i = 0; i < Sets * Size; ++i) sums[i / Size][i % Size] = splat<L>(0);
  }

  ABREAST_INLINE void add(const Factors& factors, const Bundle<L, Sets>& sets) {
    Bundle<L, Sets> held;
    ABREAST_UNROLL
    for (int set = 0; set < Sets; ++set) held[set] = held_in_register(sets[set]);
    ABREAST_UNROLL
    for (int i = 0; i < Size; ++i) {
      const L factor = splat<L>(factors.values[i]);
      ABREAST_UNROLL
      for (int set = 0; set < Sets; ++set) sums[set][i] = fma(factor, held[set], sums[set][i]);
    }
  }
};

}  // namespace abreast::inline ABREAST_TARGET
