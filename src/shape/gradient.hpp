// A gradient in 32 bits. From the top: x, exponent, y, mantissa, a byte each.
//
// (x, y) is the direction, of length 127, and the other two are the strength, as the top of a
// float. So the halves of a word are the direction to within 1%, ready for `dot_halves`.
#pragma once

#include "lanes/inverse_sqrt.hpp"
#include "shape/field.hpp"

namespace abreast::shape::inline ABREAST_TARGET {

constexpr float direction_length = 127;

ABREAST_INLINE Floats all(float value) { return splat<Floats>(value); }

struct Vec {
  Floats x;
  Floats y;
};

ABREAST_INLINE Floats dot(const Vec& a, const Vec& b) { return fma(a.x, b.x, a.y * b.y); }

/// A unit vector as a field would hold it.
ABREAST_INLINE Vec facing(const Vec& unit, bool is_axial) {
  if (!is_axial) return unit;
  return {minus_product(unit.x * unit.x, unit.y, unit.y), (unit.x + unit.x) * unit.y};
}

/// For `dot_halves` with a word.
ABREAST_INLINE Ints factors_of(const Vec& direction, float length) {
  return half_factors(nearest(direction.x * all(length)), nearest(direction.y * all(length)));
}

/// A gradient that is not finite becomes none.
ABREAST_INLINE Ints pack(const Vec& gradient, bool is_axial) {
  const Floats square = dot(gradient, gradient);
  const Floats inverse = inverse_sqrt<1>(square);
  const Vec direction = facing({gradient.x * inverse, gradient.y * inverse}, is_axial);
  const Ints halves =
      shift_left(nearest(direction.x * all(direction_length)), 24) |
      (shift_left(nearest(direction.y * all(direction_length)), 8) & splat<Ints>(0xFF00));
  const Ints strength = wrapping_add(bits_of(square * inverse), splat<Ints>(1 << 14));
  const Ints word = halves | (shift_right(strength, 7) & splat<Ints>(0xFF0000)) |
                    (shift_right(strength, 15) & splat<Ints>(0xFF));
  return bits_of(keep_if(square < all(3e38F), floats_of(word)));
}

ABREAST_INLINE Floats strength_of(Ints word) {
  return floats_of(shift_left(word & splat<Ints>(0xFF0000), 7) |
                   shift_left(word & splat<Ints>(0xFF), 15));
}

/// Of length 127.
ABREAST_INLINE Vec direction_of(Ints word) {
  return {to_floats(shift_right(word, 24)), to_floats(shift_right(shift_left(word, 16), 24))};
}

/// 256 times the dot product of the direction alone.
ABREAST_INLINE Ints dot_direction(Ints word, Ints factors) {
  return dot_halves(word & splat<Ints>(~0xFF00FF), factors);
}

/// Where the 4 x 4 window from (x, y) on starts. One beyond the field moves into the margin.
ABREAST_INLINE Ints window_offset(const Field& field, Ints x, Ints y) {
  return clamp(y, -Field::margin, field.height) * splat<Ints>(field.pitch) +
         clamp(x, -Field::margin, field.width);
}

}  // namespace abreast::shape::inline ABREAST_TARGET
