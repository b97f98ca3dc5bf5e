// Which pixels of a template are edges.
#pragma once

#include <vector>

#include "shape/survey.hpp"

namespace abreast::shape {

struct Pixel {
  int x;
  int y;
};

/// Strengths that may part edges from the rest. 0 if the template is flat.
struct Thresholds {
  float above_noise;
  float usual;  ///< Also not far below the edges that make the part.
};

Thresholds thresholds_for(const Survey& survey, const Plane<float>& ridges);

/// Connected edge pixels, each contour in the order of a walk along it. Specks are left out,
/// unless the part is made of them.
std::vector<Pixel> trace_contours(const Survey& survey, Plane<float>& ridges, float threshold);

}  // namespace abreast::shape
