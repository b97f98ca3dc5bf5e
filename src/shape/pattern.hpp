// A template as training sees it.
#pragma once

#include "abreast/shape.hpp"
#include "shape/plane.hpp"

namespace abreast::shape {

/// The grey values of (H, W, C) `pixels`, on any device.
Plane<float> gray_plane(const View& pixels, Stream stream);

struct Pattern {
  Pattern(const View& image, const ModelOptions& options, Stream stream);

  /// The grey values with `pad` pixels more on each side. What lies beyond the template, or well
  /// beyond its mask, is unknown, and continues the nearest known pixel so as to add no edge.
  Plane<float> extended(int pad) const;

  /// Whether an edge at this pixel is in the template and touches its mask.
  bool allows(int x, int y) const {
    return gray.contains(x, y) && (!is_masked() || touching(x, y) != 0);
  }
  bool is_known(int x, int y) const {
    return gray.contains(x, y) && (!is_masked() || known(x, y) != 0);
  }
  bool is_masked() const { return !known.values.empty(); }

  DType dtype;
  Plane<float> gray;
  Plane<std::uint8_t> touching;  ///< The mask, grown by a pixel.
  Plane<std::uint8_t> known;     ///< Grown by what an outline on its border needs.
};

}  // namespace abreast::shape
