// A model's points at an angle and a scale.
#pragma once

#include "lanes/turn.hpp"
#include "shape/gradient.hpp"
#include "shape/search.hpp"

namespace abreast::shape::inline ABREAST_TARGET {

struct Placed {
  Vec offset;  ///< From the pivot.
  Vec normal;
};

class Placing {
 public:
  ABREAST_INLINE Placing(const Points& points, float angle, float scale)
      : points_(points), turn_(Turn::of(angle)), scale_(scale) {}

  /// The points from `first` on.
  ABREAST_INLINE Placed operator()(int first) const {
    return {turned(Points::x, Points::y, first, scale_), turned(Points::dx, Points::dy, first, 1)};
  }

 private:
  ABREAST_INLINE Vec turned(Points::Column along_x, Points::Column along_y, int first,
                            float scale) const {
    const Floats x = load<Floats>(points_[along_x] + first);
    const Floats y = load<Floats>(points_[along_y] + first);
    const Floats cos = all(turn_.cos * scale);
    const Floats sin = all(turn_.sin * scale);
    return {fma(cos, x, sin * y), minus_product(cos * y, sin, x)};
  }

  Points points_;
  Turn turn_;
  float scale_;
};

}  // namespace abreast::shape::inline ABREAST_TARGET
