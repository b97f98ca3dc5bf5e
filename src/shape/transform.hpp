#pragma once

#include "abreast/shape.hpp"

namespace abreast::shape {

using Transform = decltype(Match::transform);

inline Point moved_by(const Transform& t, Point p) {
  return {t[0][0] * p.x + t[0][1] * p.y + t[0][2], t[1][0] * p.x + t[1][1] * p.y + t[1][2]};
}

}  // namespace abreast::shape
