#pragma once

#include <optional>
#include <vector>

#include "signal/iir/recursion.hpp"

namespace abreast::signal {

/// Real filters of one section each, as cascades of second-order ones.
struct Factors {
  Cascade cascade;
  // For each filter, the matrices between the two forms' states. Empty if that loses precision.
  std::vector<double> to_sections;
  std::vector<double> from_sections;
};

/// Nothing if a response would be off by more than `tolerance` of its peak.
std::optional<Factors> factor(const Cascade& whole, double tolerance);

}  // namespace abreast::signal
