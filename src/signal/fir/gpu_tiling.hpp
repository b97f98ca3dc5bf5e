// How a GPU's blocks share out a band.
#pragma once

#include "signal/fir/band.hpp"

namespace abreast::signal {

struct Tiling {
  static constexpr int warps = 4;
  static constexpr int lanes = 32;

  /// The one with the fewest instructions and loads, among those that leave room for enough blocks.
  static Tiling choose(const BandPlan& plan);

  /// From one period to the next in shared memory.
  Index pitch(const Ratio& ratio) const;
  Index shared_values(const Ratio& ratio) const;

  int group_size;
  int sets;
  Index multiple;
  /// The groups of one block, if not all. Each period's samples for them are then a row of their
  /// own.
  int slice = 0;
};

/// Periods lie an odd number of values apart where they can, against bank conflicts.
constexpr int period_padding(Index samples) { return samples % 4 == 0 ? 1 : 0; }

/// Where a warp's results wait to leave in the order of memory.
ABREAST_PORTABLE constexpr int outlet_values(int group_size) {
  return Tiling::lanes * (group_size + 1);
}

}  // namespace abreast::signal
