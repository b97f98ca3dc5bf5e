#include "abreast/shape/evaluate.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/launch.hpp"
#include "core/threads.hpp"
#include "shape/evaluate/disturbances.hpp"
#include "shape/evaluate/tally.hpp"

namespace abreast::shape {
namespace {

using namespace evaluation;

void check(const EvaluateOptions& options, const Execution& execution) {
  if (options.trials < 1) {
    fail(ErrorKind::value, "shape.evaluate: trials is {}; it must be 1 or more", options.trials);
  }
  if (execution.out.size() != 0)
    fail(ErrorKind::value, "shape.evaluate: out is given; it must be empty");
}

/// Holds the template at any angle, with room to move and for clutter.
Index scene_side(const Model& model) {
  const double diagonal = length(Vector(model.width(), model.height()));
  return std::lround(1.25 * diagonal * model.scale_range().high) + 32;
}

Placement any_placement(const Model& model, Index side, Random random) {
  const double angle = random.uniform(model.angle_range().low, model.angle_range().high);
  const double scale = random.uniform(model.scale_range().low, model.scale_range().high);
  const Vector place = {random.uniform(0.45, 0.55), random.uniform(0.45, 0.55)};
  return {angle, scale, Vector(model.width() - 1, model.height() - 1) / 2.0,
          place * static_cast<double>(side)};
}

using Scenes = std::array<Array, Disturbance::steps>;

Scenes disturbed(const Gray& clean, const Subject& subject, const Disturbance& disturbance,
                 DType dtype, Random random) {
  Scenes scenes;
  run_tasks(std::ssize(scenes), threads(), [&](Index step) {
    Gray scene = clean;
    disturbance.apply(scene, subject, disturbance.strengths[step], random);
    scenes[step] = recorded_as(dtype, scene);
  });
  return scenes;
}

}  // namespace

std::string_view name(Sweep sweep) {
  constexpr std::array names = {"noise", "blur", "occlusion", "clutter", "lighting"};
  return names.at(static_cast<std::size_t>(sweep));
}

std::vector<Measurement> evaluate(const View& image, const ModelOptions& model_options,
                                  const EvaluateOptions& options, const Execution& execution) {
  check(options, execution);
  const Model model(image, model_options, execution.stream);
  const Part part(gray_of(image, model_options.channel_axis, execution.stream), model);
  const Symmetry symmetry(image, model_options, part, execution);
  const Index side = scene_side(model);

  Interruption interruption(execution);
  const auto search = [&](std::span<const Array> scenes) {
    interruption.poll();
    return find_batch({&model, 1}, std::vector<View>(scenes.begin(), scenes.end()),
                      {.min_score = options.min_score, .max_overlap = options.max_overlap},
                      {.device = execution.device, .interrupted = execution.interrupted});
  };

  Tally undisturbed(part, symmetry, model.origin());
  std::vector tallies(disturbances.size(), std::vector(Disturbance::steps, undisturbed));
  for (int trial = 0; trial < options.trials; ++trial) {
    const Random random = Random(options.seed).branch(trial);
    const Placement truth = any_placement(model, side, random);
    const Gray clean = part.render(truth, side);
    undisturbed.add_trial(truth, search(std::array{recorded_as(image.dtype(), clean)}).front());

    Subject subject = {{}, part.levels()};
    std::ranges::transform(part.points(), std::back_inserter(subject.points), truth);
    for (std::size_t sweep = 0; sweep < disturbances.size(); ++sweep) {
      const std::vector<Matches> found = search(
          disturbed(clean, subject, disturbances[sweep], image.dtype(), random.branch(sweep)));
      for (int step = 0; step < Disturbance::steps; ++step) {
        tallies[sweep][step].add_trial(truth, found[step]);
      }
    }
    if (options.progress) options.progress(trial + 1);
  }

  std::vector<Measurement> measurements;
  for (std::size_t sweep = 0; sweep < disturbances.size(); ++sweep) {
    const Disturbance& disturbance = disturbances[sweep];
    measurements.push_back(undisturbed.result(disturbance.sweep, 0));
    for (int step = 0; step < Disturbance::steps; ++step) {
      measurements.push_back(
          tallies[sweep][step].result(disturbance.sweep, disturbance.strengths[step]));
    }
  }
  return measurements;
}

}  // namespace abreast::shape
