// Robust least squares on the distances from the model's points to the scene's edges.
#pragma once

#include "shape/least_squares.hpp"
#include "shape/sampling.hpp"

namespace abreast::shape::inline ABREAST_TARGET {

/// Tukey's weights: edges further than `cutoff` from their points count for nothing.
ABREAST_INLINE Pull pull_of_edge(const Field& field, float min_strength,
                                 const Neighbourhood& around, const Vec& normal, float sign,
                                 Floats prior, float cutoff) {
  constexpr float least_cosine = 0.7F;
  constexpr float fitting_distance = 1.5F;
  const Crest crest = crest_near(field, around, normal, sign);
  // The image's border bends the edges beside it.
  const Ints inset = min(min(around.x, splat<Ints>(field.width - 2) - around.x),
                         min(around.y, splat<Ints>(field.height - 2) - around.y));
  const auto counts = both(both(all(least_cosine) < crest.cosine, all(1) < to_floats(inset)),
                           all(min_strength) < crest.strength);
  const auto closeness = [&](float limit) ABREAST_INLINE_LAMBDA {
    const Floats ratio = crest.distance * all(1 / limit);
    return keep_if(counts, max(minus_product(all(1), ratio, ratio), all(0)));
  };
  const Floats tukey = closeness(cutoff);
  return {normal, keep_if(counts, crest.distance), tukey * tukey * prior,
          closeness(fitting_distance)};
}

struct EdgeFit {
  Pose pose;
  float fit;        ///< As `Found::fit`.
  float first_fit;  ///< At the start.
  float mismatch;   ///< The mean distance that remains.
};

template <class Team>
ABREAST_INLINE EdgeFit fit_edges(const TrackPlan& plan, const Pose& start, float sign,
                                 const Team& team) {
  constexpr int most_steps = 10;
  constexpr int most_rough_steps = 3;
  constexpr int rough_points = 256;
  constexpr float rough_move = 0.15F;  // RMS pixels along the normals.
  constexpr float narrowest_cutoff = 0.5F;
  constexpr float filter_variance = 1.5F;

  const Stage& stage = plan.stages[plan.count - 1];
  const Field& field = stage.field;
  const Points& points = stage.points;
  EdgeFit result{start, 0, 0, 0};
  Pose& pose = result.pose;
  float cutoff = 2 * Crest::reach;
  int count = std::min(points.padded(), int{rough_points});
  for (int step = 0; step < most_steps; ++step) {
    // The filters do not grow with the part, so to a smaller one they are wider.
    const float blur = filter_variance * (1 / pose.scale - pose.scale);
    const NormalEquations equations =
        linearise(points, count, plan.radius, pose, team,
                  [&](int first, const Placed& point) ABREAST_INLINE_LAMBDA {
                    const Floats drift = load<Floats>(points[Points::drift] + first) * all(blur);
                    const Neighbourhood around(pose, {fma(drift, point.normal.x, point.offset.x),
                                                      fma(drift, point.normal.y, point.offset.y)});
                    return pull_of_edge(field, plan.min_strength, around, point.normal, sign,
                                        load<Floats>(points[Points::weight] + first), cutoff);
                  });
    result.fit = equations.fit / static_cast<float>(std::min(count, points.count));
    if (step == 0) result.first_fit = result.fit;
    result.mismatch = equations.mean_distance;
    if (equations.weight < 1) break;
    const float square_move = advance(pose, equations, plan.radius, plan);

    // Smaller moves are lost in the scatter of the distances.
    const float settled =
        std::max(1e-6F, 2 * result.mismatch * result.mismatch / static_cast<float>(count));
    const float next_cutoff =
        within(6 * result.mismatch, {std::max(narrowest_cutoff, cutoff / 4), cutoff});
    if (count == points.padded() && square_move < settled && next_cutoff > 0.7F * cutoff) break;
    if (square_move < std::max(rough_move * rough_move, settled) || step + 1 >= most_rough_steps) {
      count = points.padded();
    }
    cutoff = next_cutoff;
  }
  return result;
}

}  // namespace abreast::shape::inline ABREAST_TARGET
