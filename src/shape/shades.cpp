#include "shape/shades.hpp"

#include <algorithm>
#include <cmath>

#include "shape/spread.hpp"

namespace abreast::shape {
namespace {

struct Shade {
  int x;
  int y;
  double value;
  double slope;
  double share = 1;
};

/// Every pixel of a small template, and evenly scattered ones of a large one.
std::vector<Shade> scattered_pixels(const Pattern& pattern) {
  constexpr Index most = Index{8} * max_shades;
  const Plane<float>& gray = pattern.gray;
  const Index stride = ceil_div(std::ssize(gray.values), most);
  std::vector<Shade> shades;
  shades.reserve(most);
  std::uint32_t phase = 0;
  for (Index run = 0; run + stride <= std::ssize(gray.values); run += stride) {
    const auto index = static_cast<int>(run + (stride * (phase += golden_step) >> 32));
    const int x = index % gray.width;
    const int y = index / gray.width;
    if (!pattern.allows(x, y)) continue;
    const double dx = (gray(std::min(x + 1, gray.width - 1), y) - gray(std::max(x - 1, 0), y)) / 2;
    const double dy = (gray(x, std::min(y + 1, gray.height - 1)) - gray(x, std::max(y - 1, 0))) / 2;
    const Shade shade{x, y, gray(x, y), std::sqrt(dx * dx + dy * dy)};
    if (std::isfinite(shade.value + shade.slope)) shades.push_back(shade);
  }
  return shades;
}

/// Takes each with a chance that grows with its slope.
std::vector<Shade> thinned(const std::vector<Shade>& shades, double mean_slope) {
  const double gain = (max_shades - 1) / (2 * mean_slope * static_cast<double>(shades.size()));
  std::vector<Shade> taken;
  double due = 0.5;
  for (const Shade& shade : shades) {
    const double chance = std::min(gain * (shade.slope + mean_slope), 1.0);
    due += chance;
    if (due < 1) continue;
    --due;
    taken.emplace_back(shade).share = std::min(gain * mean_slope, 1.0) / chance;
  }
  return taken;
}

}  // namespace

PointTable sample_shades(const Pattern& pattern, Point pivot) {
  std::vector<Shade> shades = scattered_pixels(pattern);
  const auto mean_of = [&](const auto& term) {
    double sum = 0;
    double shares = 0;
    for (const Shade& shade : shades) {
      sum += shade.share * term(shade);
      shares += shade.share;
    }
    return sum / shares;
  };
  const double mean_slope = mean_of([](const Shade& shade) { return shade.slope; });
  if (!(mean_slope > 0)) return {};
  shades = thinned(shades, mean_slope);
  const double mean = mean_of([](const Shade& shade) { return shade.value; });
  const double deviation =
      std::sqrt(mean_of([&](const Shade& shade) { return std::pow(shade.value - mean, 2); }));
  if (!(deviation > 0)) return {};

  PointTable table(shades.size(), Points::shade_columns);
  const std::vector<Index> order = spread_order(std::ssize(shades), std::ssize(shades));
  for (std::size_t i = 0; i < shades.size(); ++i) {
    const Shade& shade = shades[order[i]];
    table.set(Points::x, i, shade.x - pivot.x);
    table.set(Points::y, i, shade.y - pivot.y);
    table.set(Points::value, i,
              std::clamp<double>((shade.value - mean) / deviation, -max_shade, max_shade));
    table.set(Points::share, i, shade.share);
  }
  return table;
}

}  // namespace abreast::shape
