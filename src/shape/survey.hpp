#pragma once

#include <optional>
#include <vector>

#include "shape/pattern.hpp"
#include "shape/pyramid.hpp"
#include "shape/survey_plans.hpp"

namespace abreast::shape {

/// A template's pyramid, and the way between their coordinates.
class Survey {
 public:
  Survey(const Pattern& pattern, int levels, bool is_axial);

  const Pattern& pattern() const { return pattern_; }
  /// As a search would see the template.
  const Field& field(int level) const { return axial_ ? (*axial_)[level] : (*plain_)[level]; }
  /// A coordinate of the template in a level, and back.
  double to_level(double coordinate, int level) const;
  double to_template(double coordinate, int level) const;
  int pad() const { return pad_; }

  /// As `RidgePlan` says. Columns beyond the field's width are 0.
  Plane<float> ridges(int level) const;
  /// Moves spots onto their edges, and drops those that have none.
  void locate(std::vector<Spot>& spots, int level) const;
  /// For spots of level 0.
  void measure_drift(std::vector<Spot>& spots) const;
  /// For spots of level 0, the height of each one's step, in units of strength.
  std::vector<float> contrasts(const std::vector<Spot>& spots) const;

 private:
  const Pattern& pattern_;
  int pad_;
  Plane<float> image_;
  std::optional<Pyramid> plain_;
  std::optional<Pyramid> axial_;
};

}  // namespace abreast::shape
