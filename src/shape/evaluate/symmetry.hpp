#pragma once

#include <optional>
#include <vector>

#include "shape/evaluate/part.hpp"

namespace abreast::shape::evaluation {

/// The turns after which a part looks the same to its model.
class Symmetry {
 public:
  /// Searches a clean scene for the part's other poses.
  Symmetry(const View& image, ModelOptions options, const Part& part, const Execution& execution);

  bool is_round() const { return centre_.has_value(); }
  /// The pose that looks like `truth`, and whose angle is nearest to `angle`.
  Placement equivalent(const Placement& truth, double angle) const;

 private:
  std::vector<Placement> turns_ = {Placement()};
  std::optional<Vector> centre_;  ///< If every turn about it will do.
};

}  // namespace abreast::shape::evaluation
