// Sines and cosines with the same bits on every device. Angles are in turns.
#pragma once

#include <cmath>

#include "core/portable.hpp"

namespace abreast {

struct Turn {
  float cos;
  float sin;

  /// Within 2e-7, and exact at quarter turns.
  ABREAST_PORTABLE static Turn of(float turns) {
    const float quarters = rintf(4 * turns);
    const float x = (4 * turns - quarters) * 1.57079633F;
    const float x2 = x * x;
    const float c = 1 + x2 * (-0.5F + x2 * (4.166666e-2F + x2 * (-1.38873e-3F + x2 * 2.4433e-5F)));
    const float s = x + x * x2 * (-0.16666655F + x2 * (8.3321609e-3F + x2 * -1.9515296e-4F));
    const int quadrant = static_cast<int>(quarters);
    const Turn half = (quadrant & 1) != 0 ? Turn{-s, c} : Turn{c, s};
    return (quadrant & 2) != 0 ? Turn{-half.cos, -half.sin} : half;
  }
};

}  // namespace abreast
