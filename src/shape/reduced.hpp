// The small pictures that a model keeps of its template.
#pragma once

#include "shape/pattern.hpp"

namespace abreast::shape {

constexpr int max_picture_cells = 3 << 14;
constexpr int max_footprint_cells = 1 << 13;

/// The median of the border, without NaN.
float background_of(const Plane<float>& gray);

/// About the largest finite magnitude.
double brightest_of(const Pattern& pattern);

Reduced reduced_picture(const Pattern& pattern);

/// Interpolates a reduced picture back to its size.
Array enlarged(const Reduced& picture, int width, int height);

/// The part without its holes: the cells beside `edges`, and those that differ from the background
/// by `contrast` or more.
Reduced footprint_of(const Pattern& pattern, const std::vector<Edge>& edges, double contrast);

}  // namespace abreast::shape
