#include "shape/evaluate/tally.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

namespace abreast::shape::evaluation {
namespace {

double square(double value) { return value * value; }
double square(Vector value) { return dot(value, value); }

}  // namespace

bool Tally::is_near(const Placement& found, const Placement& truth) const {
  constexpr double pixels = 3;
  constexpr double share_of_radius = 0.05;
  const std::span<const Vector> points = part_->points();
  const double count = points.size();
  const Vector centre = truth(std::accumulate(points.begin(), points.end(), Vector()) / count);
  double misses = 0;
  double radii = 0;
  for (const Vector point : points) {
    misses += square(found(point) - truth(point));
    radii += square(truth(point) - centre);
  }
  return misses <= std::max(count * square(pixels), radii * square(share_of_radius));
}

void Tally::add_trial(const Placement& truth, const Matches& matches) {
  ++trials_;
  matches_ += std::ssize(matches);
  for (const Match& match : matches) {
    const Placement expected = symmetry_->equivalent(truth, match.angle);
    if (!is_near(Placement(match), expected)) continue;
    ++found_;
    position_squares_ += square(Vector(match.x, match.y) - expected(origin_));
    angle_squares_ += square(std::remainder(match.angle - expected.angle(), 360));
    scale_squares_ += square(match.scale - expected.scale());
    scores_ += match.score;
    return;
  }
}

Measurement Tally::result(Sweep sweep, double strength) const {
  constexpr double unknown = std::numeric_limits<double>::quiet_NaN();
  const auto mean = [&](double sum) { return found_ > 0 ? sum / found_ : unknown; };
  return {.sweep = sweep,
          .strength = strength,
          .recall = static_cast<double>(found_) / trials_,
          .false_matches = matches_ - found_,
          .position_error = std::sqrt(mean(position_squares_)),
          .angle_error = symmetry_->is_round() ? unknown : std::sqrt(mean(angle_squares_)),
          .scale_error = std::sqrt(mean(scale_squares_)),
          .score = mean(scores_)};
}

}  // namespace abreast::shape::evaluation
