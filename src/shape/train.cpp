#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/fail.hpp"
#include "core/threads.hpp"
#include "shape/reduced.hpp"
#include "shape/self_match.hpp"
#include "shape/shades.hpp"
#include "shape/trained.hpp"

namespace abreast::shape {
namespace {

constexpr int fewest_points = 8;

Range angles_from(Range given) {
  if (given.high < given.low && given.high + 360 > given.low) given.high += 360;
  if (!(std::abs(given.low) <= 720 && given.high >= given.low && std::isfinite(given.high))) {
    fail(ErrorKind::value, "angle_range is ({}, {}); it must rise, from between -720 and 720",
         given.low, given.high);
  }
  return {given.low, std::min(given.high, given.low + 360)};
}

/// The centroid, or the centre of a round part: there, turning it moves its edges least, so that
/// its angle can be sought without moving it.
Point pivot_of(const std::vector<Edge>& edges) {
  const auto count = static_cast<double>(edges.size());
  Point centroid;
  for (const Edge& edge : edges)
    centroid = {centroid.x + edge.x / count, centroid.y + edge.y / count};
  const auto lever = [](const Edge& edge, Point centre) {
    return edge.dx * (edge.y - centre.y) - edge.dy * (edge.x - centre.x);
  };
  double spread = 0;
  for (const Edge& edge : edges) {
    spread += (std::pow(edge.x - centroid.x, 2) + std::pow(edge.y - centroid.y, 2)) / count;
  }
  const double radius = std::sqrt(spread);

  Point centre = centroid;
  for (const double tolerance : {radius, radius / 4, radius / 16, radius / 32}) {
    double xx = 1, xy = 0, yy = 1, x = 0, y = 0;
    for (const Edge& edge : edges) {
      const double weight = 1 / (1 + std::pow(lever(edge, centre) / tolerance, 2));
      xx += weight * edge.dy * edge.dy;
      xy -= weight * edge.dx * edge.dy;
      yy += weight * edge.dx * edge.dx;
      x -= weight * edge.dy * lever(edge, centre);
      y += weight * edge.dx * lever(edge, centre);
    }
    const double determinant = xx * yy - xy * xy;
    centre = {centre.x + (yy * x - xy * y) / determinant,
              centre.y + (xx * y - xy * x) / determinant};
  }
  const auto around = std::ranges::count_if(
      edges, [&](const Edge& edge) { return std::abs(lever(edge, centre)) < radius / 5; });
  const bool is_near =
      std::pow(centre.x - centroid.x, 2) + std::pow(centre.y - centroid.y, 2) < spread;
  return is_near && static_cast<double>(around) > 0.7 * count ? centre : centroid;
}

Level level_of(const Survey& survey, const std::vector<Spot>& spots, int index, Point pivot) {
  Level level(spots.size(), Points::edge_columns);
  if (spots.empty()) return level;
  std::vector<float> sharpness(spots.size());
  std::ranges::transform(spots, sharpness.begin(), &Spot::sharpness);
  const auto sharp = sharpness.begin() + std::ssize(sharpness) * 0.5;
  std::nth_element(sharpness.begin(), sharp, sharpness.end());
  for (int i = 0; i < level.count; ++i) {
    const Spot& spot = spots[i];
    level.set(Points::x, i, spot.x - survey.to_level(pivot.x, index));
    level.set(Points::y, i, spot.y - survey.to_level(pivot.y, index));
    level.set(Points::dx, i, spot.dx);
    level.set(Points::dy, i, spot.dy);
    // Noise moves an edge in inverse proportion to its sharpness.
    const double noise = std::pow(*sharp / std::min(spot.sharpness, *sharp), 2);
    level.set(Points::weight, i, 1 / (noise + std::pow(spot.drift / 0.15, 2)));
    level.set(Points::drift, i, spot.drift);
  }
  return level;
}

/// Steps that move the points by about a pixel.
void choose_steps(Trained& model, const ModelOptions& options) {
  const Points points = model.levels[0].points();
  double spread = 0;
  for (int i = 0; i < points.count; ++i) {
    spread +=
        (std::pow(points[Points::x][i], 2) + std::pow(points[Points::y][i], 2)) / points.count;
  }
  const double step = 1.4 / std::max(std::sqrt(spread), 5.0);
  model.angle_step = options.angle_step.value_or(step * 180 / std::numbers::pi);
  model.scale_step = options.scale_step.value_or(step * 1.0);
}

/// Whether a search may start at this level. A higher level saves less time, so it must show more.
bool suits_scan(const Trained& model, const CoarseEdges& edges, int level) {
  const int fewest = level == 1 ? 16 : level == 2 ? 52 : 64;
  if (std::ssize(edges.spots) < fewest || edges.coverage < 0.6) return false;
  if (model.angle_step * pixel_size(level) > 20) return false;
  return model.levels[level].retention > 0.6;
}

void set_retention(Trained& model, const Survey& survey, int level, double exposed) {
  // The template cannot show what the surroundings will take from the points beside them.
  constexpr double exposed_loss = 0.25;
  const SelfMatch match(survey, model, level);
  const double retention = match.retention() * (1 - exposed_loss * exposed);
  model.levels[level].evenness = level == 0 ? 1 : match.evenness();
  model.levels[level].retention = static_cast<float>(std::clamp(retention, 0.0, 1.0));
}

void add_coarse_levels(Trained& model, const Survey& survey, const std::vector<Spot>& fine,
                       int most_levels, bool is_depth_given) {
  for (int level = 1; level < most_levels; ++level) {
    const CoarseEdges edges = coarse_edges(survey, fine, level);
    model.levels.push_back(level_of(survey, edges.spots, level, model.pivot));
    if (is_depth_given && std::ssize(edges.spots) < fewest_points) {
      fail(ErrorKind::value, "levels is {}; this template has edges for at most {}", most_levels,
           level);
    }
    if (!edges.spots.empty()) set_retention(model, survey, level, edges.exposed);
    if (!is_depth_given && !suits_scan(model, edges, level)) {
      model.levels.pop_back();
      break;
    }
  }
  const int top = static_cast<int>(model.levels.size()) - 1;
  model.is_round = top > 0 && SelfMatch(survey, model, top).looks_round();
}

int most_levels_for(const Pattern& pattern, const ModelOptions& options) {
  constexpr int smallest_side = 12;
  if (options.levels && (*options.levels < 1 || *options.levels > max_model_levels)) {
    fail(ErrorKind::value, "levels is {}; allowed are 1 to {}", *options.levels, max_model_levels);
  }
  const int side = std::max(pattern.gray.width, pattern.gray.height);
  int levels = 1;
  while (levels < max_model_levels && side >> levels >= smallest_side) ++levels;
  return options.levels.value_or(levels);
}

Trained train_here(const Pattern& pattern, const ModelOptions& options) {
  Trained model;
  model.width = pattern.gray.width;
  model.height = pattern.gray.height;
  model.angles = angles_from(options.angle_range);
  model.scales = options.scale_range;
  model.polarity = options.polarity;
  model.origin = options.origin.value_or(Point{(model.width - 1) / 2.0, (model.height - 1) / 2.0});
  model.dtype = pattern.dtype;
  // Stand-ins let the given settings be checked before the work that chooses the others.
  model.contrast = options.contrast.value_or(1);
  model.min_contrast = options.min_contrast.value_or(0);
  model.angle_step = options.angle_step.value_or(1);
  model.scale_step = options.scale_step.value_or(0.1);
  check_settings(model);

  const int most_levels = most_levels_for(pattern, options);
  const Survey survey(pattern, most_levels, model.is_axial());
  std::optional<float> threshold;
  if (options.contrast) threshold = static_cast<float>(*options.contrast * unit_step_strength);
  const FineEdges fine = fine_edges(survey, threshold);
  if (std::ssize(fine.spots) < fewest_points) {
    fail(ErrorKind::value, "the template has no edges{}{} to match: {} edge points, of {} needed",
         pattern.is_masked() ? " in its mask" : "",
         options.contrast ? fmt::format(" of contrast {}", *options.contrast) : "",
         fine.spots.size(), fewest_points);
  }
  model.contrast = options.contrast.value_or(fine.threshold / unit_step_strength);
  model.is_min_contrast_given = options.min_contrast.has_value();
  // A few points can meet faint texture by chance, so a small part must keep more of its contrast.
  const double fading = std::clamp(static_cast<double>(fine.spots.size()) / 10, 6.0, 32.0);
  model.min_contrast =
      options.min_contrast.value_or(fine.typical_strength / unit_step_strength / fading);
  model.brightest = brightest_of(pattern);

  std::vector<Edge> edges;
  for (const Spot& spot : fine.spots) {
    edges.push_back({static_cast<float>(survey.to_template(spot.x, 0)),
                     static_cast<float>(survey.to_template(spot.y, 0)), spot.dx, spot.dy});
  }
  model.pivot = pivot_of(edges);
  model.levels.push_back(level_of(survey, fine.spots, 0, model.pivot));
  choose_steps(model, options);
  set_retention(model, survey, 0, 0);
  add_coarse_levels(model, survey, fine.spots, most_levels, options.levels.has_value());
  if (!model.is_axial()) model.shades = sample_shades(pattern, model.pivot);
  model.footprint = footprint_of(pattern, edges, model.contrast);
  model.picture = reduced_picture(pattern);
  check_settings(model);
  return model;
}

}  // namespace

Trained train(const View& image, const ModelOptions& options, Stream stream) {
  Trained model;
  // As a task, for its rounding mode.
  run_tasks(1, 1, [&](Index) { model = train_here(Pattern(image, options, stream), options); });
  return model;
}

}  // namespace abreast::shape
