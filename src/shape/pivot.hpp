#pragma once

#include <vector>

#include "abreast/shape.hpp"

namespace abreast::shape {

/// The centroid, or the centre of a round part: there, turning it moves its edges least, so that
/// its angle can be sought without moving it.
Point pivot_of(const std::vector<Edge>& edges);

}  // namespace abreast::shape
