#include <algorithm>
#include <cmath>

#include "core/fail.hpp"
#include "core/threads.hpp"
#include "shape/levels.hpp"
#include "shape/pivot.hpp"
#include "shape/reduced.hpp"
#include "shape/shades.hpp"
#include "shape/trained.hpp"

namespace abreast::shape {
namespace {

Range angles_from(Range given) {
  if (given.high < given.low && given.high + 360 > given.low) given.high += 360;
  if (!(std::abs(given.low) <= 720 && given.high >= given.low && std::isfinite(given.high))) {
    fail(ErrorKind::value, "angle_range is ({}, {}); it must rise, from between -720 and 720",
         given.low, given.high);
  }
  return {given.low, std::min(given.high, given.low + 360)};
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
         !pattern.is_masked() ? ""
         : options.mask       ? " in its mask"
                              : " in its opaque pixels",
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
  edges.reserve(fine.spots.size());
  for (const Spot& spot : fine.spots) {
    edges.push_back({static_cast<float>(survey.to_template(spot.x, 0)),
                     static_cast<float>(survey.to_template(spot.y, 0)), spot.dx, spot.dy});
  }
  model.pivot = pivot_of(edges);
  add_levels(model, survey, fine.spots, most_levels, options);
  if (!model.is_axial()) model.shades = sample_shades(pattern, model.pivot);
  model.footprint = footprint_of(pattern, edges, fine.typical_strength / unit_step_strength / 2);
  model.picture = reduced_picture(pattern);
  check_settings(model);
  model.gather_points();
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
