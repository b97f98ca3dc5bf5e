#pragma once

#include <span>
#include <vector>

#include "shape/evaluate/spline.hpp"

namespace abreast::shape::evaluation {

/// A template that can be shown at any pose. Its border pixels go on outwards and fade into a plain
/// background, so that the border itself makes no edge.
class Part {
 public:
  Part(const Gray& gray, const Model& model);

  /// A square scene with `side` pixels.
  Gray render(const Placement& placement, Index side) const;

  /// The grey levels of the template.
  Range levels() const { return levels_; }
  /// The model's edge points, in the template.
  std::span<const Vector> points() const { return points_; }

 private:
  Range levels_;
  float background_;
  Index margin_;
  Spline above_background_;
  std::vector<Vector> points_;
};

}  // namespace abreast::shape::evaluation
