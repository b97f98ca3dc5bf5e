// What a template's match with itself tells about each level.
#pragma once

#include <optional>

#include "shape/survey.hpp"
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
  /// Whether turning it by any angle costs no more than its noise does.
  bool is_circular() const;
  /// After how many steps of angle, up to `most`, the score has fallen and risen again.
  std::optional<float> period_within(float most) const;

 private:
  float score(float dx, float dy, float angle) const;

  ScorePlan plan_;
  Points fine_;
  float pixel_;
  float step_;
};

}  // namespace abreast::shape
