#include "shape/survey_plans.hpp"

#include <algorithm>

#include "core/target.hpp"
#include "schedules/runs.hpp"
#include "schedules/team.hpp"
#include "shape/sampling.hpp"

namespace abreast {

using namespace shape;

namespace {

constexpr int lanes = width_of<Floats>;

/// As many spots as there are lanes, or as remain.
class SpotLanes {
 public:
  SpotLanes(std::span<Spot> spots, std::size_t first)
      : spots_(spots.subspan(first, std::min<std::size_t>(lanes, spots.size() - first))) {}

  Floats read(float Spot::* member) const {
    float values[lanes] = {};
    std::ranges::transform(spots_, values, member);
    return load<Floats>(values);
  }

  void write(float Spot::* member, Floats lane_values) const {
    float values[lanes];
    store(lane_values, values);
    for (std::size_t i = 0; i < spots_.size(); ++i) spots_[i].*member = values[i];
  }

 private:
  std::span<Spot> spots_;
};

}  // namespace

template <>
void kernel<this_target>(const RidgePlan& plan, const Launch& launch) {
  const Field field = plan.field;
  for_each_run<lanes>(field.height, field.width, 0.5, launch, [=](int y, int x) {
    const Index at = Index{y} * field.pitch + x;
    const auto word = [&](int offset) { return load<Ints>(field.words + at + offset); };
    const Vec direction = direction_of(word(0));
    const auto is_steep = abs(direction.x) < abs(direction.y);
    const auto beside = [&](int side) {
      return select(is_steep, strength_of(word(side * field.pitch)), strength_of(word(side)));
    };
    const Floats own = strength_of(word(0));
    const auto is_ridge = unless(beside(-1) < own, own < beside(1));
    store(select(is_ridge, own, all(0) - own), plan.strengths + at);
  });
}

template <>
void kernel<this_target>(const LocatePlan& plan, const Launch& /*launch*/) {
  constexpr int steps = 4;
  constexpr float longest_step = 0.75F;
  constexpr float settled = 0.02F;
  for (std::size_t first = 0; first < plan.spots.size(); first += lanes) {
    const SpotLanes spots(plan.spots, first);
    Vec at{spots.read(&Spot::x), spots.read(&Spot::y)};
    for (int step = 1; step <= steps; ++step) {
      const Neighbourhood around(0, 0, at);
      const Vec gradient = gradient_at(plan.plain, around);
      const Floats inverse = inverse_sqrt<2>(min(dot(gradient, gradient), all(3e38F)));
      const Vec normal{gradient.x * inverse, gradient.y * inverse};
      const Crest crest = crest_near(plan.searched, around, normal, 1);
      const Floats distance = clamp(crest.distance, -longest_step, longest_step);
      at = {fma(distance, normal.x, at.x), fma(distance, normal.y, at.y)};
      if (step < steps) continue;
      const auto is_edge = both(both(abs(distance) < all(settled), all(0.8F) < crest.cosine),
                                abs(dot(normal, normal) - all(1)) < all(0.01F));
      spots.write(&Spot::dx, normal.x);
      spots.write(&Spot::dy, normal.y);
      spots.write(&Spot::strength, crest.strength);
      spots.write(&Spot::sharpness, keep_if(is_edge, max(crest.sharpness, all(0))));
    }
    spots.write(&Spot::x, at.x);
    spots.write(&Spot::y, at.y);
  }
}

template <>
void kernel<this_target>(const StrengthPlan& plan, const Launch& /*launch*/) {
  for (std::size_t first = 0; first < plan.spots.size(); first += lanes) {
    const SpotLanes spots(plan.spots, first);
    const Neighbourhood around(0, 0, {spots.read(&Spot::x), spots.read(&Spot::y)});
    const Vec normal{spots.read(&Spot::dx), spots.read(&Spot::dy)};
    spots.write(&Spot::strength,
                dot(gradient_at(plan.field, around), normal) * all(1 / direction_length));
  }
}

template <>
void kernel<this_target>(const ScorePlan& plan, const Launch& /*launch*/) {
  *plan.score = score_at(plan.field, plan.points, plan.pose, plan.min_strength, Team());
}

}  // namespace abreast
