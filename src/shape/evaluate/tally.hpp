// Compares matches with the truth, and sums up the trials.
#pragma once

#include "abreast/shape/evaluate.hpp"
#include "shape/evaluate/symmetry.hpp"

namespace abreast::shape::evaluation {

class Tally {
 public:
  /// `part` and `symmetry` must outlive it.
  Tally(const Part& part, const Symmetry& symmetry, Point origin)
      : part_(&part), symmetry_(&symmetry), origin_(origin.x, origin.y) {}

  void add_trial(const Placement& truth, const Matches& matches);
  Measurement result(Sweep sweep, double strength) const;

 private:
  bool is_near(const Placement& found, const Placement& truth) const;

  const Part* part_;
  const Symmetry* symmetry_;
  Vector origin_;
  int trials_ = 0;
  int found_ = 0;
  std::int64_t matches_ = 0;
  double position_squares_ = 0;
  double angle_squares_ = 0;
  double scale_squares_ = 0;
  double scores_ = 0;
};

}  // namespace abreast::shape::evaluation
