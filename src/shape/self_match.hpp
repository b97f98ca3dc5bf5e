// What a template's match with itself tells about each level.
#pragma once

#include "shape/edges.hpp"
#include "shape/trained.hpp"

namespace abreast::shape {

class SelfMatch {
 public:
  /// The model needs its pivot, steps and contrasts, and the points of this level.
  SelfMatch(const Survey& survey, const Trained& model, int level);

  /// As `Level::retention`.
  float retention() const;
  /// As `Level::evenness`.
  float evenness() const;
  /// Whether turning the part by several steps hardly lowers its score.
  bool looks_round() const;

 private:
  float score(float dx, float dy, float angle) const;

  ScorePlan plan_;
  Points fine_;
  float pixel_;
  float step_;
};

}  // namespace abreast::shape
