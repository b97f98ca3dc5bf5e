#pragma once

#include <span>

#include "signal/stats/moments.hpp"

namespace abreast::signal {

/// Divides a sliding correlation by the spread of each stretch. All lines have as many parts.
struct NormalizePlan {
  Lines source;    ///< Float64.
  Lines products;  ///< Float64: of each stretch with the pattern.
  Lines target;
  MomentPyramid pyramid;
  std::span<const double> pattern;  ///< With a mean of 0 and a norm of 1.
  /// How far a sample's rounding errors may have spread in the products.
  Index error_reach;
};

}  // namespace abreast::signal
