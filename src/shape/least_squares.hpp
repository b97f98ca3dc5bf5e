// Least squares for a pose, from how far each point should move along its normal.
#pragma once

#include "schedules/team.hpp"
#include "shape/placing.hpp"

namespace abreast::shape::inline ABREAST_TARGET {

constexpr float radians_in_turn = 6.28318531F;

struct Pull {
  Vec normal;
  Floats distance;  ///< At most 4.
  Floats weight;    ///< At most 1.
  Floats fit;       ///< Only averaged.
};

/// The unknowns are x, y, angle and scale, each in pixels of movement at the model's radius.
struct NormalEquations {
  static constexpr int terms = 17;

  float matrix[4][4];
  float vector[4];
  float weight;
  float mean_distance;
  float fit;  ///< The sum.
};

/// `pull_on(first, point)` is for the points from `first` on.
template <class Team, class PullOn>
ABREAST_INLINE NormalEquations linearise(const Points& points, int count, float radius,
                                         const Pose& pose, const Team& team,
                                         const PullOn& pull_on) {
  constexpr float unit = 1 << 17;
  const Placing placing(points, pose.angle, pose.scale);
  const Floats per_radius = all(1 / (radius * pose.scale));
  const auto totals =
      team.template sum<NormalEquations::terms>(count, [&](int first) ABREAST_INLINE_LAMBDA {
        const Placed point = placing(first);
        const Pull pull = pull_on(first, point);
        const Vec& normal = pull.normal;
        const Bundle<Floats, 4> slopes{
            {normal.x, normal.y,
             minus_product(normal.x * point.offset.y, normal.y, point.offset.x) * per_radius,
             dot(normal, point.offset) * per_radius}};
        const Floats weight = pull.weight * all(unit);
        Bundle<Ints, NormalEquations::terms> terms;
        ABREAST_UNROLL
        for (int i = 0; i < 4; ++i) {
          const Floats weighted = weight * slopes[i];
          ABREAST_UNROLL
          for (int j = 0; j <= i; ++j) terms[i * (i + 1) / 2 + j] = nearest(weighted * slopes[j]);
          terms[10 + i] = nearest(weighted * pull.distance);
        }
        terms[14] = nearest(weight);
        terms[15] = nearest(weight * abs(pull.distance));
        terms[16] = nearest(pull.fit * all(unit));
        return terms;
      });

  NormalEquations equations;
  const float per_weight = 1 / static_cast<float>(totals[14] + 1);
  ABREAST_UNROLL
  for (int i = 0; i < 4; ++i) {
    ABREAST_UNROLL
    for (int j = 0; j <= i; ++j) {
      equations.matrix[i][j] = equations.matrix[j][i] =
          static_cast<float>(totals[i * (i + 1) / 2 + j]) * per_weight;
    }
    equations.vector[i] = static_cast<float>(totals[10 + i]) * per_weight;
  }
  equations.weight = static_cast<float>(totals[14]) / unit;
  equations.mean_distance = static_cast<float>(totals[15]) * per_weight;
  equations.fit = static_cast<float>(totals[16]) / unit;
  return equations;
}

ABREAST_INLINE float within(float value, const Limits& limits) {
  return std::min(std::max(limits.low, value), limits.high);
}

/// Moves `pose` to the solution, within the plan's limits. Returns the mean square of the movement
/// along the normals. Damping keeps what the points leave open, such as the angle of a disc.
ABREAST_INLINE float advance(Pose& pose, const NormalEquations& equations, float radius,
                             const TrackPlan& plan) {
  constexpr float damping = 3e-4F;
  constexpr float longest = 4;
  NormalEquations reduced = equations;
  auto& a = reduced.matrix;
  auto& b = reduced.vector;
  ABREAST_UNROLL
  for (int i = 0; i < 4; ++i) a[i][i] += damping;
  // Eliminating the position leaves two equations, for angle and scale.
  ABREAST_UNROLL
  for (int pivot = 0; pivot < 2; ++pivot) {
    ABREAST_UNROLL
    for (int row = pivot + 1; row < 4; ++row) {
      const float factor = a[row][pivot] / a[pivot][pivot];
      ABREAST_UNROLL
      for (int column = pivot + 1; column < 4; ++column)
        a[row][column] -= factor * a[pivot][column];
      b[row] -= factor * b[pivot];
    }
  }
  const Limits any_step{-longest, longest};
  const auto room = [&](const Limits& limits, float value, float pixels) {
    return Limits{within((limits.low - value) * pixels, any_step),
                  within((limits.high - value) * pixels, any_step)};
  };
  const float per_turn = radians_in_turn * radius * pose.scale;
  const Limits angles = room(plan.angles, pose.angle, per_turn);
  const Limits scales = room(plan.scales, pose.scale, radius);
  const float free_scale =
      (a[2][2] * b[3] - a[2][3] * b[2]) / (a[2][2] * a[3][3] - a[2][3] * a[2][3]);
  const float angle = within((b[2] - a[2][3] * within(free_scale, scales)) / a[2][2], angles);
  const float scale = within((b[3] - a[2][3] * angle) / a[3][3], scales);
  const float y = within((b[1] - a[1][2] * angle - a[1][3] * scale) / a[1][1], any_step);
  const float x =
      within((b[0] - a[0][1] * y - a[0][2] * angle - a[0][3] * scale) / a[0][0], any_step);

  pose = {pose.column,
          pose.row,
          pose.x + x,
          pose.y + y,
          pose.angle + angle / per_turn,
          pose.scale + scale / radius};
  const auto& pulls = equations.vector;
  return x * pulls[0] + y * pulls[1] + angle * pulls[2] + scale * pulls[3];
}

}  // namespace abreast::shape::inline ABREAST_TARGET
