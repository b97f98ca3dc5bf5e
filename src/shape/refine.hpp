// From a pose on the grid to a match.
#pragma once

#include "shape/fit_edges.hpp"
#include "shape/fit_shades.hpp"

namespace abreast::shape::inline ABREAST_TARGET {

/// About how far a point at `radius` moves between two poses of one pixel.
ABREAST_INLINE float square_distance(const Pose& a, const Pose& b, float radius) {
  const float turned = (a.angle - b.angle) * radians_in_turn * radius * a.scale;
  const float grown = (a.scale - b.scale) * radius;
  return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y) +
         (turned * turned + grown * grown) / 2;
}

/// Whether the points that agree in direction also lie on edges, as they seldom do in clutter.
ABREAST_INLINE bool fits_well(float fit, float score) { return fit > 0.7F * score; }

/// What grey values say about a match whose edges fit badly.
template <class Team, class Score>
ABREAST_INLINE Found consult_shades(const TrackPlan& plan, const Found& found, const EdgeFit& edges,
                                    const Score& score, const Team& team) {
  /// Edges that remain this far from their points belong to a variant of the part, or are blurred.
  constexpr float large_mismatch = 0.4F;
  /// A part that scores less may be partly hidden, which misleads grey values.
  constexpr float whole_score = 0.7F;
  constexpr float variant_correlation = 0.8F;
  /// Where both fits agree this well, that of the edges is the more exact.
  constexpr float agreement = 0.6F;
  /// A match this close to the least score, and unlike the template in both ways, is clutter.
  constexpr float narrow_lead = 0.05F;
  constexpr float clutter_correlation = 0.6F;

  const bool may_be_variant = edges.mismatch >= large_mismatch && found.score >= whole_score;
  const bool may_be_clutter =
      found.score < plan.min_score + narrow_lead && !fits_well(edges.fit, found.score);
  if (!may_be_variant && !may_be_clutter) return found;
  const Exposure exposure = exposure_at(
      plan, found.pose, may_be_clutter ? clutter_correlation : variant_correlation, team);
  if (may_be_clutter && !(exposure.correlation > clutter_correlation)) return {found.pose, 0, 0};
  if (!may_be_variant || !(exposure.correlation > variant_correlation)) return found;

  const Pose pose = fit_shades(plan, found.pose, exposure, team);
  if (square_distance(pose, found.pose, plan.radius) < agreement * agreement) return found;
  const Found shaded{pose, score(pose), found.fit};
  return shaded.score >= plan.min_score ? shaded : found;
}

template <class Team>
ABREAST_INLINE Found refine(const TrackPlan& plan, const Pose& start, const Team& team) {
  /// The score is flat for a pixel or two around its peak, so the true pose may have a little less
  /// than the best one. It has the better fit, unless refining has gone astray.
  constexpr float tolerated_loss = 0.05F;
  /// A pose that reaches the least score is reported even if the best fit would not be; by this
  /// much, if few of its points fit.
  constexpr float clear_lead = 0.03F;

  const Stage& stage = plan.stages[plan.count - 1];
  const float signed_score = score_at(stage.field, stage.points, start, plan.min_strength, team);
  const float sign = plan.may_invert && signed_score < 0 ? -1 : 1;
  const auto score = [&](const Pose& pose) ABREAST_INLINE_LAMBDA {
    return sign * score_at(stage.field, stage.points, pose, plan.min_strength, team);
  };
  const float start_score = sign * signed_score;
  if (start_score < plan.hopeful_score) return {start, start_score, 0};

  const EdgeFit edges = fit_edges(plan, start, sign, team);
  Found found{edges.pose, score(edges.pose), edges.fit};
  const bool is_astray =
      found.score < start_score - tolerated_loss && edges.fit < edges.first_fit + tolerated_loss;
  const float lead = fits_well(edges.fit, start_score) ? 0 : clear_lead;
  const bool is_lost = found.score < plan.min_score && start_score >= plan.min_score + lead;
  if (is_astray || is_lost) found = {start, start_score, edges.first_fit};
  if (found.score < plan.min_score || plan.shades.count == 0) return found;
  return consult_shades(plan, found, edges, score, team);
}

}  // namespace abreast::shape::inline ABREAST_TARGET
