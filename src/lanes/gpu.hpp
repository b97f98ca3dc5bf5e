// Lanes as one GPU thread's registers, and their emulation. Include lanes.hpp, which describes
// them.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <type_traits>

#include "core/portable.hpp"

namespace abreast::inline ABREAST_TARGET {

/// Two 16-bit values. Bytes are widened too, since only 16-bit minima are single instructions.
struct Pair {
  std::uint32_t halves;
};

/// A float in [2^23, 2^24), where each step is 1, so that a fused multiply-add that rounds down
/// adds exactly the integer part of a product.
struct FixedSum {
  static constexpr float origin = 8388608.0F;
  float shifted;
};

template <class T>
using Reals = T;
using Floats = float;
using Ints = std::int32_t;
using Shorts = std::int32_t;
using UShorts = std::uint32_t;
using Fixed = float;
template <class T>
using Ordered = std::conditional_t<std::is_same_v<T, float>, Ints, Pair>;

template <class L>
using Element = L;
template <class L>
constexpr int width_of = std::is_same_v<L, Pair> ? 2 : 1;
template <class L>
using Mask = bool;

template <class L>
ABREAST_INLINE L splat(Element<L> value) {
  return value;
}

#ifdef __CUDACC__
ABREAST_INLINE Ints bits_of(Floats value) { return __float_as_int(value); }
ABREAST_INLINE Floats floats_of(Ints bits) { return __int_as_float(bits); }
ABREAST_INLINE Pair min(Pair a, Pair b) { return {__vminu2(a.halves, b.halves)}; }
ABREAST_INLINE Pair max(Pair a, Pair b) { return {__vmaxu2(a.halves, b.halves)}; }
ABREAST_INLINE FixedSum add_product(FixedSum sum, Fixed value, Fixed factor) {
  return {__fmaf_rd(value, factor, sum.shifted)};
}
ABREAST_INLINE Ints nearest(Floats value) { return __float2int_rn(value); }
ABREAST_INLINE Ints dot_halves(Ints halves, Ints factors) { return __dp2a_lo(halves, factors, 0); }
#else
inline Ints bits_of(Floats value) { return std::bit_cast<Ints>(value); }
inline Floats floats_of(Ints bits) { return std::bit_cast<Floats>(bits); }
inline Pair min(Pair a, Pair b) {
  const auto half = [&](std::uint32_t mask) { return std::min(a.halves & mask, b.halves & mask); };
  return {half(0xFFFF) | half(0xFFFF0000)};
}
inline Pair max(Pair a, Pair b) { return {a.halves ^ b.halves ^ min(a, b).halves}; }
inline FixedSum add_product(FixedSum sum, Fixed value, Fixed factor) {
  return {sum.shifted + static_cast<float>(std::floor(double{value} * factor))};
}
inline Ints nearest(Floats value) { return static_cast<Ints>(std::lrint(value)); }
inline Ints dot_halves(Ints halves, Ints factors) {
  return (halves >> 16) * static_cast<std::int8_t>(factors >> 8) +
         static_cast<std::int16_t>(halves) * static_cast<std::int8_t>(factors);
}
#endif

ABREAST_INLINE Ints half_factors(Ints for_high, Ints for_low) {
  return for_high * 256 + (for_low & 0xFF);
}
ABREAST_INLINE Floats add_neighbours(Floats first, Floats second) { return first + second; }

ABREAST_INLINE Floats to_floats(Ints value) { return static_cast<Floats>(value); }

template <class L, class T>
ABREAST_INLINE L load(const T* source) {
  if constexpr (std::is_same_v<L, Pair>) {
    return {source[0] + source[1] * 0x10000U};
  } else {
    return static_cast<L>(*source);
  }
}

template <class L>
ABREAST_INLINE void store(L value, Element<L>* target) {
  *target = value;
}

template <class L, class T>
  requires(std::is_integral_v<L> && std::is_integral_v<T>)
ABREAST_INLINE void store_as(L value, T* target) {
  *target = static_cast<T>(value);
}

template <class T>
ABREAST_INLINE void store_as(Pair value, T* target) {
  target[0] = static_cast<T>(value.halves);
  target[1] = static_cast<T>(value.halves >> 16);
}

template <class L>
ABREAST_INLINE L min(L a, L b) {
  return b < a ? b : a;
}
template <class L>
ABREAST_INLINE L max(L a, L b) {
  return a < b ? b : a;
}
ABREAST_INLINE Floats min(Floats a, Floats b) { return fminf(a, b); }
ABREAST_INLINE Floats at_least(Floats value, Floats bound) { return fmaxf(value, bound); }
ABREAST_INLINE Floats abs(Floats value) { return fabsf(value); }
ABREAST_INLINE Ints wrapping_add(Ints a, Ints b) {
  return static_cast<Ints>(static_cast<UShorts>(a) + static_cast<UShorts>(b));
}
template <class L>
ABREAST_INLINE L shift_left(L value, int bits) {
  return value << bits;
}
template <class L>
ABREAST_INLINE L shift_right(L value, int bits) {
  return value >> bits;
}
template <class L>
ABREAST_INLINE L mul_high(L a, L b) {
  return (a * b) >> 16;
}
ABREAST_INLINE Floats fma(Floats a, Floats b, Floats c) { return fmaf(a, b, c); }
ABREAST_INLINE Floats minus_product(Floats c, Floats a, Floats b) { return fmaf(-a, b, c); }
ABREAST_INLINE Floats product_minus(Floats a, Floats b, Floats c) { return fmaf(a, b, -c); }
ABREAST_INLINE double fma(double a, double b, double c) { return ::fma(a, b, c); }
ABREAST_INLINE double minus_product(double c, double a, double b) { return ::fma(-a, b, c); }
ABREAST_INLINE double product_minus(double a, double b, double c) { return ::fma(a, b, -c); }

ABREAST_INLINE bool is_nan(double value) { return std::isnan(value); }
ABREAST_INLINE bool is_nan(Floats value) { return std::isnan(value); }
template <class L>
ABREAST_INLINE L select(bool condition, L if_true, L if_false) {
  return condition ? if_true : if_false;
}
template <class L>
ABREAST_INLINE L keep_if(bool condition, L value) {
  return condition ? value : L{};
}
// Bitwise, so that they compile to predicates and not to branches.
ABREAST_INLINE bool both(bool a, bool b) { return a & b; }
ABREAST_INLINE bool either(bool a, bool b) { return a | b; }
ABREAST_INLINE bool differ(bool a, bool b) { return a != b; }
ABREAST_INLINE bool unless(bool a, bool b) { return a & !b; }

ABREAST_INLINE Fixed to_fixed(UShorts value) { return static_cast<Fixed>(value); }
using FixedFactor = float;
inline FixedFactor fixed_factor(std::uint16_t units) { return static_cast<float>(units) / 65536; }
ABREAST_INLINE Fixed splat_factor(FixedFactor factor) { return factor; }
ABREAST_INLINE FixedSum start_sum(int value) { return {FixedSum::origin + to_floats(value)}; }
ABREAST_INLINE Fixed fixed_total(FixedSum sum) { return sum.shifted - FixedSum::origin; }
ABREAST_INLINE UShorts integer_total(FixedSum sum) { return bits_of(sum.shifted) & 0xFFFF; }

}  // namespace abreast::inline ABREAST_TARGET
