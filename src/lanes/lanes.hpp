// The value types that arithmetic is written over. On a CPU each is a vector, and on a GPU a scalar
// or a packed pair. Every operation gives the same bits on both.
//
//   Floats, Ints      float and int32
//   Reals<T>          float or double
//   Shorts, UShorts   16-bit integers, for sums that are known to fit
//   Ordered<T>        values of type T that are only compared: `min` and `max`
//   Fixed, FixedSum   16-bit fixed point: `add_product` adds the high half of a product
//
// `load<L>(pointer)` reads `width_of<L>` neighbouring values and widens them. `store` writes lanes
// as they are, and `store_as` converts them to a result.
#pragma once

#include <cstdint>
#include <type_traits>

#include "core/portable.hpp"

#if ABREAST_ON_GPU
#include "lanes/gpu.hpp"
#else
#include "lanes/cpu.hpp"
#endif

namespace abreast::inline ABREAST_TARGET {

/// A fixed number of lanes, which stay in registers as long as every index is a constant.
template <class L, int Count>
struct Bundle {
  L lanes[Count > 0 ? Count : 1];

  ABREAST_INLINE L& operator[](int index) { return lanes[index]; }
  ABREAST_INLINE const L& operator[](int index) const { return lanes[index]; }
};

template <class L>
ABREAST_INLINE L clamp(L value, Element<L> low, Element<L> high) {
  return min(max(value, splat<L>(low)), splat<L>(high));
}

/// Adding this to a float below 2^22 leaves the nearest integer, ties to even, in its low bits.
constexpr float integer_shifter = 12582912.0F;

/// Rounds and saturates to an unsigned integer type. NaN gives 0.
template <class T>
  requires std::is_unsigned_v<T>
ABREAST_INLINE void store_as(Floats value, T* target) {
  constexpr float largest = static_cast<T>(-1);
  const Floats clamped = min(at_least(value, splat<Floats>(0)), splat<Floats>(largest));
  store_as(bits_of(clamped + splat<Floats>(integer_shifter)), target);
}

/// Processors disagree on the bits of a NaN, so all become one.
ABREAST_INLINE void store_as(Floats value, float* target) {
  store(select(is_nan(value), floats_of(splat<Ints>(0x7FFFFFFF)), value), target);
}

namespace order_detail {
constexpr std::int32_t negative_nans = 0x7FFFFF;

ABREAST_INLINE Ints flip_negatives(Ints bits) {
  return bits ^ (shift_right(bits, 31) & splat<Ints>(0x7FFFFFFF));
}
}  // namespace order_detail

/// Floats become integers in the same order, with -0 below +0 and every NaN above infinity.
template <class T>
ABREAST_INLINE Ordered<T> load_ordered(const T* source) {
  using namespace order_detail;
  if constexpr (std::is_same_v<T, float>) {
    return wrapping_add(flip_negatives(bits_of(load<Floats>(source))), splat<Ints>(-negative_nans));
  } else {
    return load<Ordered<T>>(source);
  }
}

/// Undoes `load_ordered`.
ABREAST_INLINE void store_as(Ordered<float> value, float* target) {
  using namespace order_detail;
  store_as(floats_of(flip_negatives(wrapping_add(value, splat<Ints>(negative_nans)))), target);
}

}  // namespace abreast::inline ABREAST_TARGET
