// Measures how well a part is found, in scenes that are rendered from its template.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "abreast/shape.hpp"

namespace abreast::shape {

/// What disturbs the scenes, and what its strength means.
enum class Sweep : std::uint8_t {
  noise,      ///< Its standard deviation, in percent of the template's range of grey.
  blur,       ///< The standard deviation of a Gaussian, in pixels.
  occlusion,  ///< The percentage of the part's edges that a straight cover hides.
  clutter,    ///< A count of objects: bars and discs beside the part, and scratches across it.
  lighting    ///< The percentage of the light that is lost, unevenly and not linearly.
};

std::string_view name(Sweep sweep);

struct EvaluateOptions {
  /// Below the default of a search, since a part of which more than 1 - `min_score` is hidden
  /// cannot be found.
  double min_score = 0.5;
  double max_overlap = 0.5;
  int trials = 20;  ///< Random poses. Each is tried at every strength of every sweep.
  std::uint64_t seed = 0;
  /// Called by the calling thread with the number of trials done so far.
  std::function<void(int)> progress = {};
};

/// One strength of one sweep. The errors and the score are of the trials in which the part was
/// found, and NaN if there were none.
struct Measurement {
  Sweep sweep = Sweep::noise;
  double strength = 0;
  /// The share of trials with a match whose edges lie, as an RMS, within 3 pixels of the true ones,
  /// or 5% of the part's radius if that is more. Any equivalent pose of a symmetric part will do.
  double recall = 0;
  std::int64_t false_matches = 0;  ///< All other matches, in all trials.
  double position_error = 0;       ///< RMS, of the origin, in pixels.
  double angle_error = 0;          ///< RMS, in degrees. NaN for a round part.
  double scale_error = 0;          ///< RMS.
  double score = 0;                ///< The mean.
};

/// Trains a model, and searches scenes that show the template at random poses within its ranges.
/// Gives the sweeps in the order of `Sweep`, each from strength 0 upwards. A seed gives the same
/// result on every machine and device.
std::vector<Measurement> evaluate(const View& image, const ModelOptions& model_options = {},
                                  const EvaluateOptions& options = {},
                                  const Execution& execution = {});

}  // namespace abreast::shape
