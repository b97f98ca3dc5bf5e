// The formulas of the scan. Its loops are in scan.cpu.cpp and scan.cu.
//
// Each pixel of the scene becomes a 4-bit code for its direction. Each point of the model, at each
// angle and scale, becomes a probe: an offset, and a row of responses to the codes.
#pragma once

#include "shape/placing.hpp"

namespace abreast::shape::inline ABREAST_TARGET {

/// So many responses fit a byte.
constexpr int probes_in_batch = 16;
static_assert(probes_in_batch * 2 * Responses::unit < 256 && probes_in_batch == Points::multiple);

/// The nearest of `count` directions around the circle, numbered from a half turn. `vector` has
/// the given length. The estimate of the angle is within 2 degrees.
ABREAST_INLINE Floats direction_index(const Vec& vector, float length, int count) {
  const Floats quadrant = fma(abs(vector.y) - abs(vector.x), all(0.125F / length), all(0.125F));
  const Floats half = select(vector.x < all(0), all(0.5F) - quadrant, quadrant);
  const Floats turn = select(vector.y < all(0), all(0) - half, half);
  const int middle = count / 2;
  return fma(turn, all(static_cast<float>(count) - 0.01F), all(static_cast<float>(middle)));
}

ABREAST_INLINE Ints code_of(Ints word, float min_strength) {
  const Floats index =
      direction_index(direction_of(word), direction_length, Responses::scene_directions);
  return nearest(
      select(strength_of(word) < all(min_strength), all(Responses::scene_directions), index));
}

struct Probes {
  Ints offset;
  Ints response;  ///< Where its row starts in the table.
};

/// `pitch` is that of the codes.
ABREAST_INLINE Probes probes_of(const ScanPlan& plan, int angle, int scale, int first, int pitch) {
  const Stage& stage = plan.stage;
  const Placed point = Placing(stage.points, stage.angles[angle], stage.scales[scale])(first);
  const Floats index =
      direction_index(facing(point.normal, stage.field.is_axial), 1, Responses::model_directions);
  const Floats row =
      select(dot(point.normal, point.normal) < all(0.5F), all(Responses::rows - 1), index);
  return {nearest(point.offset.y) * splat<Ints>(pitch) + nearest(point.offset.x),
          nearest(row) * splat<Ints>(Responses::columns)};
}

static_assert(Responses::max_points * Responses::unit / 2 < 255);

/// Turns sums of responses into bytes that are 0 below the threshold.
///
/// Any first few probes are a fair sample of the part. So a pose is given up after any batch from
/// which it would miss the threshold even if the rest scored a little above that.
struct Grading {
  int probes;
  int needed;
  int hope;  ///< For each batch still to come.
  bool may_invert;

  explicit Grading(const ScanPlan& plan)
      : probes(round_up(plan.stage.used, probes_in_batch)),
        needed(std::max(static_cast<int>(plan.stage.threshold * plan.stage.used * Responses::unit),
                        1)),
        hope(static_cast<int>((plan.stage.threshold + 0.125F) * probes_in_batch * Responses::unit)),
        may_invert(plan.may_invert) {}

  /// From the sum of the first `done` probes, and the grade before their last batch.
  ABREAST_INLINE Shorts grade(Shorts sum, int done, Shorts before) const {
    const Shorts zero = splat<Shorts>(0);
    const Shorts centred = sum - splat<Shorts>(done * Responses::unit);
    const Shorts best = (may_invert ? max(centred, zero - centred) : centred) +
                        splat<Shorts>((probes - done) / probes_in_batch * hope - needed + 2);
    // Halved, so that it fits.
    return keep_if(zero < before, max(shift_right(best, 1), zero));
  }
};

/// Whether no neighbour of a pose has a higher grade, nor an earlier one at its angle the same.
/// `grade_at(dangle, dscale, dy, dx)` is asked only for angles and scales that exist.
template <class Grades>
ABREAST_INLINE bool is_peak(const ScanPlan& plan, int angle, int scale, const Grades& grade_at) {
  const int own = grade_at(0, 0, 0, 0);
  const auto lead =
      static_cast<int>(plan.lead * static_cast<float>(plan.stage.used * Responses::unit) / 2);
  const auto beats_plane = [&](int dangle, int dscale) {
    bool beats = true;
    ABREAST_UNROLL
    for (int cell = 0; cell < 9; ++cell) {
      const bool is_earlier = dscale * 9 + cell - 4 < 0;
      beats &= grade_at(dangle, dscale, cell / 3 - 1, cell % 3 - 1) <=
               own + (dangle != 0 ? lead : -int{is_earlier});
    }
    return beats;
  };
  if (!beats_plane(0, 0)) return false;
  const Steps& angles = plan.stage.angles;
  const Steps& scales = plan.stage.scales;
  for (int dangle = -int{plan.compares_angles}; dangle <= int{plan.compares_angles}; ++dangle) {
    if (!plan.wraps && (angle + dangle < angles.low || angle + dangle > angles.high)) continue;
    for (int dscale = -1; dscale <= 1; ++dscale) {
      if (scale + dscale < scales.low || scale + dscale > scales.high) continue;
      if (!beats_plane(dangle, dscale)) return false;
    }
  }
  return true;
}

}  // namespace abreast::shape::inline ABREAST_TARGET
