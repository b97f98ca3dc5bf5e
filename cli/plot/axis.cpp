#include "cli/plot/axis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace abreast::cli {
namespace {

constexpr int most_steps = 6;
/// Keeps a rounding error from adding a step.
constexpr double slack = 1e-9;

/// 1, 2 or 5 times a power of ten.
double round_step(double span) {
  const double least = span > 0 ? span / most_steps * (1 - slack) : 1;
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= least) return factor * power;
  }
  return 10 * power;
}

}  // namespace

Axis::Axis(double low, double high, bool is_logarithmic)
    : is_logarithmic_(is_logarithmic),
      step_(std::max(round_step(linear(high) - linear(low)), is_logarithmic ? 1.0 : 0.0)),
      first_(std::floor(linear(low) / step_ + slack)),
      last_(std::max(std::ceil(linear(high) / step_ - slack), first_ + 1)) {}

double Axis::linear(double value) const { return is_logarithmic_ ? std::log10(value) : value; }

double Axis::position(double value) const {
  return (linear(value) / step_ - first_) / (last_ - first_);
}

std::vector<Axis::Tick> Axis::ticks() const {
  std::vector<Tick> all;
  for (int index = 0; index <= last_ - first_; ++index) {
    const double value = (first_ + index) * step_;
    all.push_back({index / (last_ - first_),
                   fmt::format("{:g}", is_logarithmic_ ? std::pow(10, value) : value)});
  }
  return all;
}

}  // namespace abreast::cli
