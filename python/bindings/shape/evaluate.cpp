#include "abreast/shape/evaluate.hpp"

#include <fmt/format.h>
#include <nanobind/stl/string_view.h>

#include "bindings/shape/training.hpp"

namespace abreast::python {
namespace {

nb::dict to_dict(const shape::Measurement& measurement) {
  nb::dict fields;
  fields["sweep"] = name(measurement.sweep);
  fields["strength"] = measurement.strength;
  fields["recall"] = measurement.recall;
  fields["false_matches"] = measurement.false_matches;
  fields["position_error"] = measurement.position_error;
  fields["angle_error"] = measurement.angle_error;
  fields["scale_error"] = measurement.scale_error;
  fields["score"] = measurement.score;
  return fields;
}

nb::object evaluate(const Arguments& arguments) {
  shape::EvaluateOptions options;
  options.min_score = arguments["min_score"].double_or(options.min_score);
  options.max_overlap = arguments["max_overlap"].double_or(options.max_overlap);
  options.trials = arguments["trials"].int_or(options.trials);
  if (const Argument seed = arguments["seed"]; seed.given()) options.seed = seed.to_int64();

  Call call(arguments["stream"]);
  const Training training(arguments, call);
  std::vector<shape::Measurement> measurements;
  call.run({.device = arguments["device"].device_or_auto()}, [&](const Execution& execution) {
    measurements = shape::evaluate(training.image, training.options, options, execution);
  });
  nb::list rows;
  for (const shape::Measurement& measurement : measurements) rows.append(to_dict(measurement));
  return rows;
}

}  // namespace

void bind_evaluate(nb::module_& module) {
  std::vector<Parameter> parameters = training_parameters();
  parameters.insert(parameters.end(), {{"min_score", "abreast.typing.Real", "0.5", true},
                                       {"max_overlap", "abreast.typing.Real", "0.5", true},
                                       {"trials", "abreast.typing.Integer", "20", true},
                                       {"seed", "abreast.typing.Integer", "0", true},
                                       device_parameter(),
                                       stream_parameter()});
  def_function(
      module, {"evaluate", parameters, "list[abreast.typing.Measurement]"},
      fmt::format(R"(Measures how well a part is found, in scenes rendered from its template.

Gives a dict for each strength of each sweep: noise (sigma, in percent of the template's range
of grey), blur (sigma in pixels), occlusion (percent of the edges), clutter (objects) and
lighting (percent lost). It holds `sweep`, `strength`, `recall`, the count of `false_matches`,
and for the parts found the RMS `position_error`, `angle_error` and `scale_error` and the mean
`score`. What cannot be measured is NaN. Any equivalent pose of a symmetric part counts.

Args:{}
    min_score: Lower than in `find`, since a part of which more than 1 - min_score is hidden
        cannot be found.
    max_overlap: As in `find`.
    trials: How many random poses to try at each strength.
    seed: Chooses the poses and disturbances. It gives the same result on every machine.
    device: Where to search: "auto", "cpu", "cuda" or "cuda:N".
    stream: The CUDA stream on which to read a template that is on a GPU.)",
                  training_doc),
      evaluate);
}

}  // namespace abreast::python
