#include "shape/levels.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/fail.hpp"
#include "shape/histogram.hpp"
#include "shape/self_match.hpp"

namespace abreast::shape {
namespace {

/// Only its ends keep a long part from sliding, so they get a fifth of any first few places.
std::vector<Spot> with_ends_early(const std::vector<Spot>& spots) {
  constexpr std::size_t period = 5;
  const Slide slide = slide_of(spots);
  if (!slide.is_loose()) return spots;
  std::vector<Spot> ends, sides, mixed;
  for (const Spot& spot : spots) (slide.is_held_by(spot) ? ends : sides).push_back(spot);
  auto end = ends.begin();
  for (const Spot& side : sides) {
    if (mixed.size() % period == 0 && end != ends.end()) mixed.push_back(*end++);
    mixed.push_back(side);
  }
  mixed.insert(mixed.end(), end, ends.end());
  return mixed;
}

Level level_of(const Survey& survey, const std::vector<Spot>& spots, int index, Point pivot) {
  Histogram sharpness;
  for (const Spot& spot : spots) sharpness.add(spot.sharpness, 1);
  const float sharp = sharpness.quantile(0.5);
  Level level(spots.size(), Points::edge_columns);
  for (std::size_t i = 0; const Spot& spot : with_ends_early(spots)) {
    level.set(Points::x, i, spot.x - survey.to_level(pivot.x, index));
    level.set(Points::y, i, spot.y - survey.to_level(pivot.y, index));
    level.set(Points::dx, i, spot.dx);
    level.set(Points::dy, i, spot.dy);
    // Noise moves an edge in inverse proportion to its sharpness, and blur by its drift.
    constexpr double harmless_drift = 0.15;
    const double noise = std::max(sharp / spot.sharpness, 1.0F);
    level.set(Points::weight, i, 1 / (noise * noise + std::pow(spot.drift / harmless_drift, 2)));
    level.set(Points::drift, i++, spot.drift);
  }
  return level;
}

/// Steps that move the points by 1.4 pixels, and across their edges by at most 1.
void choose_steps(Trained& model, const ModelOptions& options) {
  const Points points = model.levels[0].points();
  double spread = 0;
  double leverage = 0;
  for (int i = 0; i < points.count; ++i) {
    const double x = points[Points::x][i];
    const double y = points[Points::y][i];
    spread += (x * x + y * y) / points.count;
    leverage += std::pow(points[Points::dx][i] * y - points[Points::dy][i] * x, 2) / points.count;
  }
  const double step = 1.4 / std::max(std::sqrt(spread), 5.0);
  model.angle_step =
      options.angle_step.value_or(std::min(step, 1 / std::sqrt(leverage)) * 180 / std::numbers::pi);
  model.scale_step = options.scale_step.value_or(step);
}

/// The share of a level's score that is safe from what the template cannot show.
double trust_in(const CoarseEdges& edges, int level, bool is_axial) {
  const double from_surroundings = 1 - 0.25 * edges.exposed;
  // Thin lines fade at coarse levels, and clutter behind them does not.
  const double from_clutter = std::min(0.4 + 0.8 * edges.strength, 1.0);
  // Edges that invert by themselves merge into other coarse ones.
  const double from_inversion = is_axial ? std::pow(0.88, level) : 1;
  return from_surroundings * from_clutter * from_inversion;
}

void add_level(Trained& model, const Survey& survey, const std::vector<Spot>& spots) {
  model.levels.push_back(
      level_of(survey, spots, static_cast<int>(model.levels.size()), model.pivot));
}

void rate_last_level(Trained& model, const Survey& survey, double trust) {
  const int index = static_cast<int>(model.levels.size()) - 1;
  const SelfMatch match(survey, model, index);
  Level& level = model.levels.back();
  level.evenness = index == 0 ? 1 : match.evenness();
  level.retention = static_cast<float>(std::clamp(match.retention() * trust, 0.0, 1.0));
}

Index count_ends(const std::vector<Spot>& spots, const Slide& slide) {
  return std::ranges::count_if(spots, [&](const Spot& spot) { return slide.is_held_by(spot); });
}

/// Whether a search may start at the model's last level.
bool suits_scan(const Trained& model, const CoarseEdges& edges, const std::vector<Spot>& fine) {
  constexpr double widest_step = 20;
  constexpr Index enough_ends = 6;
  const int level = static_cast<int>(model.levels.size()) - 1;
  // A higher level saves less time, so it must show more.
  const int fewest = level == 1 ? 16 : level == 2 ? 52 : model.is_axial() ? 128 : 64;
  const Slide slide = slide_of(fine);
  const bool slides = slide.is_loose() && count_ends(edges.spots, slide) <
                                              std::min(enough_ends, count_ends(fine, slide) / 4);
  return std::ssize(edges.spots) >= fewest && edges.coverage >= 0.6 && !slides &&
         model.angle_step * pixel_size(level) <= widest_step && model.levels.back().retention > 0.5;
}

void choose_roundness(Trained& model, const Survey& survey, const ModelOptions& options) {
  const int top = static_cast<int>(model.levels.size()) - 1;
  const SelfMatch fine(survey, model, 0);
  if (fine.is_circular()) {
    model.roundness = Roundness::full;
  } else if (top > 0 && SelfMatch(survey, model, top).looks_round()) {
    model.roundness = Roundness::coarse;
    // Each angle at the top leads to one match, so it must stand for at most one tooth of a gear.
    const double steps_at_top = pixel_size(top);
    const std::optional<float> period = fine.period_within(2 * static_cast<float>(steps_at_top));
    if (period && !options.angle_step)
      model.angle_step *= std::min(0.6 * *period / steps_at_top, 1.0);
  }
}

}  // namespace

void add_levels(Trained& model, const Survey& survey, const std::vector<Spot>& fine,
                int most_levels, const ModelOptions& options) {
  add_level(model, survey, fine);
  choose_steps(model, options);
  rate_last_level(model, survey, 1);
  std::size_t depth = 1;
  for (int level = 1; level < most_levels; ++level) {
    const CoarseEdges edges = coarse_edges(survey, fine, level);
    if (std::ssize(edges.spots) < fewest_points) {
      if (!options.levels) break;
      fail(ErrorKind::value, "levels is {}; this template has edges for at most {}", most_levels,
           level);
    }
    add_level(model, survey, edges.spots);
    rate_last_level(model, survey, trust_in(edges, level, model.is_axial()));
    if (options.levels || suits_scan(model, edges, fine)) depth = level + 1;
  }
  model.levels.resize(depth);
  choose_roundness(model, survey, options);
}

}  // namespace abreast::shape
