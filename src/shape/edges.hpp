// Chooses a template's edge points, at each level of its pyramid.
#pragma once

#include <cmath>
#include <optional>
#include <vector>

#include "shape/survey.hpp"

namespace abreast::shape {

/// The direction in which edges hold a part least.
struct Slide {
  double x;
  double y;
  double hold;  ///< The mean square of the normals along it: 0 for a line, and 1/2 for a circle.

  bool is_loose() const { return hold < 0.12; }
  bool is_held_by(const Spot& spot) const { return std::abs(spot.dx * x + spot.dy * y) > 0.5; }
};

Slide slide_of(const std::vector<Spot>& spots);

struct FineEdges {
  /// Any first few are spread over the edges by length.
  std::vector<Spot> spots;
  float threshold = 0;
  float typical_strength = 0;
};

/// The edges at full resolution that are at least `threshold` strong, or else stand out.
FineEdges fine_edges(const Survey& survey, std::optional<float> threshold);

struct CoarseEdges {
  std::vector<Spot> spots;
  /// The share of the fine points that the level still shows.
  double coverage = 0;
  /// The share of the spots that see beyond the template or its mask.
  double exposed = 0;
  /// The mean share of their strength that the fine points keep here, each counted up to 1.
  double strength = 0;
};

/// A level's edges beside the fine points, and in their order. So hiding some of the part costs
/// each level about the same, and shading that the fine level ignores stays out.
CoarseEdges coarse_edges(const Survey& survey, const std::vector<Spot>& fine, int level);

}  // namespace abreast::shape
