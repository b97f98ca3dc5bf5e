// Follows a candidate down the pyramid. The loops that score its neighbours are in track.cpu.cpp
// and track.cu.
#pragma once

#include "shape/refine.hpp"

namespace abreast::shape::inline ABREAST_TARGET {

/// Each pose is scored on a square of pixels: the four that one pixel above covers, and a rim.
constexpr int window_side = 4;
constexpr int window_cells = window_side * window_side;
constexpr float factor_length = 63;

/// Poses around a candidate, whose pixel is the window's first.
struct Neighbours {
  ABREAST_INLINE Neighbours(const Stage& stage, const Candidate& centre, int angle_reach,
                            int scale_reach)
      : first(centre) {
    first.angle = std::max(centre.angle - angle_reach, stage.angles.low);
    first.scale = std::max(centre.scale - scale_reach, stage.scales.low);
    scales = std::min(centre.scale + scale_reach, stage.scales.high) - first.scale + 1;
    poses = (std::min(centre.angle + angle_reach, stage.angles.high) - first.angle + 1) * scales;
  }

  ABREAST_INLINE Placing placing(const Stage& stage, int pose) const {
    return {stage.points, stage.angles[first.angle + pose / scales],
            stage.scales[first.scale + pose % scales]};
  }

  Candidate first;
  int scales;
  int poses;
};

/// What points add to a window: `dot_halves` of the words from `offset` on with `factors`.
struct Taps {
  Ints offset;
  Ints factors;
};

ABREAST_INLINE Taps taps_of(const Field& field, const Placed& point, const Candidate& corner) {
  return {window_offset(field, nearest(point.offset.x) + splat<Ints>(corner.x),
                        nearest(point.offset.y) + splat<Ints>(corner.y)),
          factors_of(facing(point.normal, field.is_axial), factor_length)};
}

/// Orders by sum, and then prefers the earlier pose and cell.
struct Rank {
  long long key;

  static constexpr long long lowest = INT64_MIN;
  ABREAST_INLINE static Rank of(int sum, int pose, int cell) {
    return {sum * (1LL << 32) + (INT32_MAX - (pose * window_cells + cell))};
  }
  ABREAST_INLINE int sum() const { return static_cast<int>(key >> 32); }
  ABREAST_INLINE int place() const { return INT32_MAX - static_cast<int>(key & INT32_MAX); }
};

/// Climbs to the best pose of a stage near `candidate`, which comes from the stage before or the
/// scan. False if its score is too low. `best_of(neighbours)` gives the highest `Rank`.
template <class BestOf>
ABREAST_INLINE bool descend(const TrackPlan& plan, int index, Candidate& candidate,
                            const BestOf& best_of) {
  constexpr int most_climbs = 4;
  /// A slope that starts below this share of the threshold is not worth climbing.
  constexpr float hopeful = 0.9F;
  /// Nor is a candidate whose own pose stays below this share.
  constexpr float promising = 0.8F;
  const Stage& stage = plan.stages[index];
  const int factor = index == 0 && plan.starts_at_top ? 1 : 2;
  Candidate centre{factor * candidate.y - 1, factor * candidate.x - 1, factor * candidate.angle,
                   factor * candidate.scale};
  const float needed =
      stage.threshold * static_cast<float>(stage.used) * (256 * direction_length * factor_length);
  // Most of the scan's candidates are clutter, which a third of their neighbours already shows.
  if (index == 0 && stage.sweep == 0) {
    const Rank glance = best_of(Neighbours(stage, centre, stage.scales.count() > 1 ? 1 : 0, 0));
    if (static_cast<float>(glance.sum()) < promising * needed) return false;
  }
  for (int climb = 1;; ++climb) {
    const Neighbours neighbours(stage, centre, std::max(stage.sweep, 1), 1);
    const Rank best = best_of(neighbours);
    const int pose = best.place() / window_cells;
    const int row = best.place() % window_cells / window_side;
    const int column = best.place() % window_side;
    candidate = {centre.y + row, centre.x + column,
                 neighbours.first.angle + pose / neighbours.scales,
                 neighbours.first.scale + pose % neighbours.scales};
    // A round part stays in the middle of its range of angles, until the last stage chooses.
    const int angle = stage.sweep > 0 ? centre.angle : candidate.angle;
    if (index + 1 < plan.count) candidate.angle = angle;
    const bool is_inside =
        row % 3 != 0 && column % 3 != 0 && angle == centre.angle && candidate.scale == centre.scale;
    const auto sum = static_cast<float>(best.sum());
    if (is_inside || climb == most_climbs || sum < hopeful * needed) return sum >= needed;
    centre = {candidate.y - (row < 2 ? 2 : 1), candidate.x - (column < 2 ? 2 : 1), angle,
              candidate.scale};
  }
}

/// Refines a candidate of the last stage.
template <class Team>
ABREAST_INLINE Found finish(const TrackPlan& plan, const Candidate& candidate, const Team& team) {
  const Stage& last = plan.stages[plan.count - 1];
  return refine(
      plan,
      {candidate.x, candidate.y, 0, 0, last.angles[candidate.angle], last.scales[candidate.scale]},
      team);
}

}  // namespace abreast::shape::inline ABREAST_TARGET
