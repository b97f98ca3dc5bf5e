#pragma once

#include "shape/evaluate/gray.hpp"
#include "shape/evaluate/placement.hpp"

namespace abreast::shape::evaluation {

/// The quintic B-spline through an image's pixels. Lower orders shift sharp edges by amounts that
/// would show in the errors being measured.
class Spline {
 public:
  /// The image must fade to 0 towards its border, and counts as 0 outside.
  explicit Spline(Gray image);

  float operator()(Vector point) const;

 private:
  Gray coefficients_;
};

}  // namespace abreast::shape::evaluation
