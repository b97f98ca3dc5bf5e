#pragma once

#include <array>
#include <optional>

#include "abreast/core/array.hpp"
#include "core/launch.hpp"
#include "core/pool.hpp"
#include "schedules/raster.hpp"
#include "shape/field.hpp"

namespace abreast::shape {

constexpr int max_levels = 12;

struct PyramidPlan {
  int levels;
  /// The first is given. Each other is made from the means of 2 x 2 pixels, and so has its pixel x
  /// at 2 x + 1/2 of the one before.
  Raster images[max_levels];
  Field fields[max_levels];
};

/// Gradients of an image at halving resolutions, on the launch's device.
class Pyramid {
 public:
  /// `gray` is (H, W), on that device, not empty, and below 2^30 pixels.
  Pyramid(const Array& gray, int levels, bool is_axial, const Launch& launch);

  const Field& operator[](int level) const { return plan_.fields[level]; }
  const Raster& image(int level) const { return plan_.images[level]; }

 private:
  Array gray_;
  PyramidPlan plan_{};
  std::optional<Allocation> memory_;
};

}  // namespace abreast::shape
