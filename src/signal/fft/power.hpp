#pragma once

#include <span>

#include "signal/lines.hpp"

namespace abreast::signal {

/// Adds the squared magnitudes of windowed segments' spectra, in the order of the segments.
struct PowerPlan {
  Lines source;                    ///< Float32 or float64.
  std::span<const double> window;  ///< Zeros pad it to 2^bits.
  int bits;
  Index segments;  ///< They overlap by half.
  /// For each channel, in the transform's scrambled order.
  std::span<double> sums;
};

}  // namespace abreast::signal
