#include "shape/self_match.hpp"

#include <algorithm>

#include "core/target.hpp"

namespace abreast::shape {

SelfMatch::SelfMatch(const Survey& survey, const Trained& model, int level)
    : plan_{survey.field(level),
            model.levels[level].points(),
            {0, 0, static_cast<float>(survey.to_level(model.pivot.x, level)),
             static_cast<float>(survey.to_level(model.pivot.y, level)), 0, 1},
            static_cast<float>(model.contrast * unit_step_strength / 16),
            nullptr},
      fine_(model.levels[0].points()),
      pixel_(static_cast<float>(pixel_size(level))),
      step_(static_cast<float>(model.angle_step * pixel_size(level) / 360)) {}

float SelfMatch::score(float dx, float dy, float angle) const {
  float result = 0;
  ScorePlan plan = plan_;
  plan.pose.x += dx;
  plan.pose.y += dy;
  plan.pose.angle = angle;
  plan.score = &result;
  dispatch_to_cpu(plan, {Device::cpu(), {}});
  return result;
}

float SelfMatch::retention() const {
  // Half a pixel for the pose, and as much again for each point's rounding.
  constexpr float off = 0.6F;
  const float turn = step_ / 2;
  return (score(off, off, turn) + score(off, -off, -turn) + score(-off, off, -turn) +
          score(-off, -off, turn)) /
         4;
}

float SelfMatch::evenness() const {
  constexpr int sides = 12;
  constexpr int fine_count = 256;
  // The rim of what hides a part spoils the points beside it.
  constexpr float rim = 0.75F;
  const Points& coarse = plan_.points;
  const int count = std::min(coarse.count, Responses::max_points);
  int fewest = count;
  for (int side = 0; side < sides; ++side) {
    const Turn way = Turn::of(static_cast<float>(side) / sides);
    const float border = depth_of_share(fine_, fine_count, way, 1 - hidden_share) / pixel_ - rim;
    int left = 0;
    for (int i = 0; i < count; ++i) left += depth_of(coarse, i, way) < border ? 1 : 0;
    fewest = std::min(fewest, left);
  }
  return std::min(static_cast<float>(fewest / (count * (1 - hidden_share))), 1.0F);
}

bool SelfMatch::looks_round() const {
  // Tracking climbs out of a narrower plateau by itself.
  const float turn = 3 * step_;
  // Less than this is lost in clutter and in the rounding of the points.
  constexpr float margin = 0.08F;
  return std::max(score(0, 0, turn), score(0, 0, -turn)) > score(0, 0, 0) - margin;
}

bool SelfMatch::is_circular() const {
  constexpr int angles = 8;
  const float least =
      score(0, 0, 0) - std::max(1.5F / static_cast<float>(plan_.points.count), 0.003F);
  for (int i = 1; i <= angles; ++i) {
    // Multiples of the golden angle, which no polygon or gear repeats at.
    if (score(0, 0, 0.381966F * static_cast<float>(i)) < least) return false;
  }
  return true;
}

std::optional<float> SelfMatch::period_within(float most) const {
  constexpr float ripple = 0.08F;
  const float own = score(0, 0, 0);
  float lowest = own;
  float last = own;
  for (int halves = 1; static_cast<float>(halves) <= 2 * most + 1; ++halves) {
    const float next = score(0, 0, static_cast<float>(halves) * step_ / 2);
    if (next < last && last > lowest + ripple) return static_cast<float>(halves - 1) / 2;
    lowest = std::min(lowest, next);
    last = next;
  }
  return std::nullopt;
}

}  // namespace abreast::shape
