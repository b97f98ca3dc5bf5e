#pragma once

#include <array>
#include <vector>

#include "abreast/shape/evaluate.hpp"
#include "core/random.hpp"
#include "shape/evaluate/gray.hpp"
#include "shape/evaluate/placement.hpp"

namespace abreast::shape::evaluation {

/// What a disturbance knows of the part.
struct Subject {
  std::vector<Vector> points;  ///< Its edge points, in the scene.
  Range levels;                ///< Of grey.
};

struct Disturbance {
  static constexpr int steps = 5;

  Sweep sweep;
  std::array<double, steps> strengths;  ///< After 0, which leaves a scene as it is.
  /// With the same `random`, a greater strength gives more of the same.
  void (*apply)(Gray& scene, const Subject& subject, double strength, Random random);
};

extern const std::array<Disturbance, 5> disturbances;

}  // namespace abreast::shape::evaluation
