#include <algorithm>
#include <numbers>

#include "core/threads.hpp"
#include "signal/impact/bands.hpp"
#include "signal/impact/contact.hpp"
#include "signal/impact/fit.hpp"
#include "signal/impact/limits.hpp"
#include "signal/impact/recording.hpp"

namespace abreast::signal {

using namespace impact;

double Hit::highest() const { return std::min(highest_heard, 0.48 * fs); }

namespace {

/// One recording cannot tell the force from the object. This takes the force's corner to be the RMS
/// frequency of the first 10 ms.
double guess_contact_time(const Hit& hit) {
  double energy = 0;
  double slopes = 0;
  for (std::size_t i = 1; i < hit.samples.size() && i < 0.01 * hit.fs; ++i) {
    energy += (hit.samples[i] * hit.samples[i] + hit.samples[i - 1] * hit.samples[i - 1]) / 2;
    slopes += std::pow(hit.samples[i] - hit.samples[i - 1], 2);
  }
  const double frequency =
      hit.fs / std::numbers::pi * std::asin(std::min(std::sqrt(slopes / energy) / 2, 1.0));
  return corner_frequency(1) / std::clamp(frequency, lowest_heard, highest_heard);
}

}  // namespace

Material Material::learn(const View& recording, const LearnOptions& options,
                         const Execution& execution) {
  return named("Material.learn", [&] {
    Limits{0, max_modes}.check("modes", options.modes);
    const std::vector<double> samples = read_recording(recording, execution.stream);
    const auto [begin, end] = find_hit(samples, options.fs);
    // With silence after it, or whatever fitted its end could ring on and on.
    std::vector<double> padded(samples.begin() + begin, samples.begin() + end);
    padded.resize(padded.size() * 3 / 2);
    const Hit hit = {padded, options.fs};
    Interruption interruption(execution);
    Coefficients learnt;
    // As a task, for the default rounding and denormals.
    run_tasks(1, 1, [&](Index) {
      const FittedModes fitted = fit_modes(hit, options.modes, interruption);
      learnt = {fitted.modes, fit_noise(hit, fitted.sound, interruption), guess_contact_time(hit)};
    });
    return Material(learnt);
  });
}

}  // namespace abreast::signal
