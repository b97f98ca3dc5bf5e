// What training asks of a template's fields. It runs on the CPU, with the search's own formulas.
#pragma once

#include <span>

#include "shape/search.hpp"

namespace abreast::shape {

/// The strength of every pixel, negated unless it is the greatest across its edge.
struct RidgePlan {
  Field field;
  float* strengths;  ///< With the field's pitch.
};

/// An edge point in the pixels of its level.
struct Spot {
  float x = 0;
  float y = 0;
  float dx = 0;
  float dy = 0;
  float strength = 0;
  float sharpness = 0;  ///< 0 if no edge is near.
  float drift = 0;      ///< As `Points::drift`.
};

/// Moves spots onto their edges, and fills in the rest of them.
struct LocatePlan {
  Field plain;
  Field searched;  ///< Axial if the search's is.
  std::span<Spot> spots;
};

/// Sets each spot's strength to the gradient along its own direction.
struct StrengthPlan {
  Field field;
  std::span<Spot> spots;
};

struct ScorePlan {
  Field field;
  Points points;
  Pose pose;
  float min_strength;
  float* score;
};

}  // namespace abreast::shape
