#include "shape/evaluate/symmetry.hpp"

#include <algorithm>

namespace abreast::shape::evaluation {
namespace {

/// A turned part looks the same if it keeps this share of its score.
constexpr double least_likeness = 0.97;

}  // namespace

Symmetry::Symmetry(const View& image, ModelOptions options, const Part& part,
                   const Execution& execution) {
  options.scale_range = {1, 1};
  options.origin = {};
  const auto model_for = [&](Range angles) {
    options.angle_range = angles;
    return Model(image, options, execution.stream);
  };
  const Model upright = model_for({0, 0});
  const Index side = 2 * std::max(upright.width(), upright.height());
  const double margin = std::floor(side / 4.0);
  const Placement shift(0, 1, 0, Vector(margin, margin));
  const Array scene = recorded_as(image.dtype(), part.render(shift, side));
  const auto search = [&](const Model& model, double min_score) {
    return model.find(scene, {.min_score = min_score, .max_overlap = 1},
                      {.device = execution.device, .interrupted = execution.interrupted});
  };
  const auto turn_of = [&](const Match& match) { return shift.undone().after(Placement(match)); };

  const Matches itself = search(upright, 0.5);
  if (itself.empty()) return;
  const double min_score = least_likeness * itself.front().score;

  // No gear or polygon that could be told from a disc fits all of these angles.
  Matches turned;
  const auto fits = [&](double angle) {
    turned = search(model_for({angle, angle}), min_score);
    return !turned.empty();
  };
  if (fits(61) && fits(100) && fits(137.5)) {
    centre_ = turn_of(turned.front()).fixed_point();
    return;
  }
  for (const Match& match : search(model_for({-180, 180}), min_score)) {
    // The true pose is known exactly, and must not give way to an estimate of it.
    if (std::abs(match.angle) > 2) turns_.push_back(turn_of(match));
  }
}

Placement Symmetry::equivalent(const Placement& truth, double angle) const {
  if (centre_) return {angle, truth.scale(), *centre_, truth(*centre_)};
  return truth.after(std::ranges::min(turns_, {}, [&](const Placement& turn) {
    return std::abs(std::remainder(truth.angle() + turn.angle() - angle, 360));
  }));
}

}  // namespace abreast::shape::evaluation
