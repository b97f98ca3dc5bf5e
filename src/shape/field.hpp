// One level of a pyramid, as the search sees it.
#pragma once

#include <cstdint>

#include "core/portable.hpp"

namespace abreast::shape {

/// The strength of a sharp edge whose sides differ by one grey level.
constexpr float unit_step_strength = 48;
/// The strength of a slope of one grey level in each pixel.
constexpr float unit_slope_strength = 128;

/// A gradient for each pixel, packed as gradient.hpp describes.
struct Field {
  /// Pixels of no gradient all around, so that a 4 x 4 window needs one clamp and no test.
  static constexpr int margin = 4;

  std::int32_t* words;  ///< At pixel (0, 0).
  int width;
  int height;
  int pitch;
  /// Directions have twice their angle, so that opposite ones are equal.
  bool is_axial;
};

}  // namespace abreast::shape
