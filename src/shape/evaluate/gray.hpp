// Images as the evaluation computes with them, and as a search takes them.
#pragma once

#include "abreast/core.hpp"
#include "shape/plane.hpp"

namespace abreast::shape::evaluation {

using Gray = Plane<float>;

/// From any template. What is not finite becomes 0.
Gray gray_of(const View& image, int channel_axis, Stream stream);

/// As a camera would record it: integers are rounded, and saturate.
Array recorded_as(DType dtype, const Gray& gray);

}  // namespace abreast::shape::evaluation
