// Lanes as CPU vectors. Include lanes.hpp, which describes them.
#pragma once

// Each instruction set is a compilation of its own, so Highway must not dispatch.
#define HWY_COMPILE_ONLY_STATIC
#include <hwy/highway.h>

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "core/portable.hpp"

#if defined(ABREAST_TARGET_AVX512)
static_assert(HWY_TARGET <= HWY_AVX3);
#elif defined(ABREAST_TARGET_AVX2)
static_assert(HWY_TARGET <= HWY_AVX2);
#endif

namespace abreast::inline ABREAST_TARGET {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Vector = hn::Vec<hn::ScalableTag<T>>;

template <class T>
using Reals = Vector<T>;
using Floats = Vector<float>;
using Ints = Vector<std::int32_t>;
using Shorts = Vector<std::int16_t>;
using UShorts = Vector<std::uint16_t>;
using Fixed = UShorts;
using FixedSum = UShorts;
template <class T>
using Ordered = std::conditional_t<std::is_same_v<T, float>, Ints, Vector<T>>;

template <class L>
using Element = hn::TFromV<L>;
template <class L>
constexpr int width_of = sizeof(L) / sizeof(Element<L>);
template <class L>
using Mask = hn::Mask<hn::DFromV<L>>;

template <class L>
ABREAST_INLINE L splat(Element<L> value) {
  return hn::Set(hn::DFromV<L>(), value);
}

/// 0, 1, 2 and so on.
template <class L>
ABREAST_INLINE L lane_indices() {
  return hn::Iota(hn::DFromV<L>(), 0);
}

ABREAST_INLINE Floats to_floats(Ints value) { return hn::ConvertTo(hn::DFromV<Floats>(), value); }
/// Ties go to even. The value must fit.
ABREAST_INLINE Ints nearest(Floats value) { return hn::NearestInt(value); }
ABREAST_INLINE Ints bits_of(Floats value) { return hn::BitCast(hn::DFromV<Ints>(), value); }
ABREAST_INLINE Floats floats_of(Ints bits) { return hn::BitCast(hn::DFromV<Floats>(), bits); }

template <class L, class T>
ABREAST_INLINE L load(const T* source) {
  const hn::DFromV<L> tag;
  if constexpr (std::is_same_v<T, Element<L>>) {
    return hn::LoadU(tag, source);
  } else if constexpr (std::is_same_v<L, Floats>) {
    return to_floats(load<Ints>(source));
  } else {
    return hn::PromoteTo(tag, hn::LoadU(hn::Rebind<T, decltype(tag)>(), source));
  }
}

template <class L>
ABREAST_INLINE void store(L value, Element<L>* target) {
  hn::StoreU(value, hn::DFromV<L>(), target);
}

/// Keeps the low bits.
template <class L, class T>
  requires(std::is_integral_v<Element<L>> && std::is_integral_v<T>)
ABREAST_INLINE void store_as(L value, T* target) {
  if constexpr (std::is_same_v<T, Element<L>>) {
    store(value, target);
  } else {
    const hn::Rebind<T, hn::DFromV<L>> narrow;
    const hn::RebindToUnsigned<hn::DFromV<L>> wide;
    hn::StoreU(hn::TruncateTo(narrow, hn::BitCast(wide, value)), narrow, target);
  }
}

template <class L>
ABREAST_INLINE L min(L a, L b) {
  return hn::Min(a, b);
}
template <class L>
ABREAST_INLINE L max(L a, L b) {
  return hn::Max(a, b);
}
/// Gives `bound` for NaN.
ABREAST_INLINE Floats at_least(Floats value, Floats bound) { return hn::Max(value, bound); }
template <class L>
ABREAST_INLINE L abs(L value) {
  return hn::Abs(value);
}
ABREAST_INLINE Ints wrapping_add(Ints a, Ints b) { return a + b; }
template <class L>
ABREAST_INLINE L shift_left(L value, int bits) {
  return hn::ShiftLeftSame(value, bits);
}
template <class L>
ABREAST_INLINE L shift_right(L value, int bits) {
  return hn::ShiftRightSame(value, bits);
}
/// (a * b) >> 16.
template <class L>
ABREAST_INLINE L mul_high(L a, L b) {
  return hn::MulHigh(a, b);
}

/// Two factors in [-127, 127], in the form that `dot_halves` takes.
ABREAST_INLINE Ints half_factors(Ints for_high, Ints for_low) {
  return shift_left(for_high, 16) | (for_low & splat<Ints>(0xFFFF));
}
/// Multiplies the two signed 16-bit halves of each lane by their factors, and adds them.
ABREAST_INLINE Ints dot_halves(Ints halves, Ints factors) {
  const hn::DFromV<Shorts> tag;
  Ints second = splat<Ints>(0);
  const Ints first =
      hn::ReorderWidenMulAccumulate(hn::DFromV<Ints>(), hn::BitCast(tag, halves),
                                    hn::BitCast(tag, factors), splat<Ints>(0), second);
  return hn::RearrangeToOddPlusEven(first, second);
}
/// The sums of neighbouring pairs in a run of two vectors.
ABREAST_INLINE Floats add_neighbours(Floats first, Floats second) {
  const hn::DFromV<Floats> tag;
  return hn::ConcatEven(tag, second, first) + hn::ConcatOdd(tag, second, first);
}

/// a * b + c, rounded once.
template <class L>
  requires std::is_floating_point_v<Element<L>>
ABREAST_INLINE L fma(L a, L b, L c) {
#if defined(__FMA__) || defined(__aarch64__)
  return hn::MulAdd(a, b, c);
#else
  Element<L> terms[3][width_of<L>];
  store(a, terms[0]);
  store(b, terms[1]);
  store(c, terms[2]);
  for (int lane = 0; lane < width_of<L>; ++lane) {
    terms[2][lane] = std::fma(terms[0][lane], terms[1][lane], terms[2][lane]);
  }
  return load<L>(terms[2]);
#endif
}

/// c - a * b, rounded once.
template <class L>
  requires std::is_floating_point_v<Element<L>>
ABREAST_INLINE L minus_product(L c, L a, L b) {
#if defined(__FMA__) || defined(__aarch64__)
  return hn::NegMulAdd(a, b, c);
#else
  return fma(hn::Neg(a), b, c);
#endif
}

/// a * b - c, rounded once.
template <class L>
  requires std::is_floating_point_v<Element<L>>
ABREAST_INLINE L product_minus(L a, L b, L c) {
#if defined(__FMA__) || defined(__aarch64__)
  return hn::MulSub(a, b, c);
#else
  return fma(a, b, hn::Neg(c));
#endif
}

ABREAST_INLINE Mask<Reals<double>> is_nan(Reals<double> value) { return hn::IsNaN(value); }
ABREAST_INLINE Mask<Floats> is_nan(Floats value) { return hn::IsNaN(value); }
template <class L>
ABREAST_INLINE L select(Mask<L> condition, L if_true, L if_false) {
  return hn::IfThenElse(condition, if_true, if_false);
}
template <class L>
ABREAST_INLINE L keep_if(Mask<L> condition, L value) {
  return hn::IfThenElseZero(condition, value);
}
template <class M>
ABREAST_INLINE M both(M a, M b) {
  return hn::And(a, b);
}
template <class M>
ABREAST_INLINE M either(M a, M b) {
  return hn::Or(a, b);
}
template <class M>
ABREAST_INLINE M differ(M a, M b) {
  return hn::Xor(a, b);
}
/// `a` and not `b`.
template <class M>
ABREAST_INLINE M unless(M a, M b) {
  return hn::AndNot(b, a);
}

ABREAST_INLINE Fixed to_fixed(UShorts value) { return value; }
/// Held twice, since a load can spread 32 bits over a vector by itself.
using FixedFactor = std::int32_t;
/// A factor of `units` / 65536.
inline FixedFactor fixed_factor(std::uint16_t units) {
  return static_cast<FixedFactor>(units * 0x10001U);
}
ABREAST_INLINE Fixed splat_factor(FixedFactor factor) {
  return hn::BitCast(hn::DFromV<Fixed>(), splat<Ints>(factor));
}
ABREAST_INLINE FixedSum start_sum(int value) { return splat<FixedSum>(value); }
ABREAST_INLINE FixedSum add_product(FixedSum sum, Fixed value, Fixed factor) {
  return sum + mul_high(value, factor);
}
ABREAST_INLINE Fixed fixed_total(FixedSum sum) { return sum; }
ABREAST_INLINE UShorts integer_total(FixedSum sum) { return sum; }

}  // namespace abreast::inline ABREAST_TARGET
