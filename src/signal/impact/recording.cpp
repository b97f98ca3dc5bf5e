#include "signal/impact/recording.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/real_types.hpp"
#include "signal/coefficients.hpp"
#include "signal/impact/limits.hpp"

namespace abreast::signal {
namespace impact {
namespace {

constexpr double longest_hit = 4;
constexpr double shortest_hit = 0.005;
/// A recording with more is far more likely to have its axes exchanged.
constexpr Index max_channels = 64;

/// The mean square in each run of `length` samples.
std::vector<double> powers_of(std::span<const double> samples, Index length) {
  std::vector<double> powers;
  for (Index first = 0; first < std::ssize(samples); first += length) {
    const auto run = samples.subspan(first, std::min(length, std::ssize(samples) - first));
    powers.push_back(std::inner_product(run.begin(), run.end(), run.begin(), 0.0) / length);
  }
  return powers;
}

/// Where the sound first comes within 10 dB of its loudest, in the 50 ms before that.
Index find_onset(std::span<const double> samples, double fs) {
  const auto run = static_cast<Index>(0.002 * fs);
  const std::vector<double> powers = powers_of(samples, run);
  const auto loudest = std::ranges::max_element(powers);
  if (*loudest == 0) fail(ErrorKind::value, "the recording is silent");
  // A gap of a few runs is the trough of a low note. A longer one follows another sound.
  constexpr Index longest_trough = 5;
  auto rise = loudest;
  for (auto at = loudest;
       at != powers.begin() && rise - at < longest_trough && loudest - at < 25;) {
    if (*--at > *loudest / 10) rise = at;
  }
  const auto start = samples.begin() + std::max<Index>(rise - powers.begin() - 1, 0) * run;
  const auto is_loud = [&](double sample) { return sample * sample > *loudest / 16; };
  return std::find_if(start, samples.end(), is_loud) - samples.begin();
}

/// How many samples belong to the hit that they start with.
Index find_length(std::span<const double> samples, double fs) {
  const auto run = static_cast<Index>(0.02 * fs);
  std::vector<double> powers = powers_of(samples, run);
  const double loudest = std::ranges::max(powers);
  // The next hit is a leap of 20 dB, to within 20 dB of this one.
  const auto leap = std::adjacent_find(
      powers.begin(), powers.end(), [&, quietest = loudest](double before, double after) mutable {
        quietest = std::min(quietest, before);
        return after > std::max(100 * quietest, loudest / 100);
      });
  if (leap != powers.end()) powers.erase(std::max(leap, powers.begin() + 1), powers.end());

  std::vector<double> sorted = powers;
  std::ranges::sort(sorted);
  const double background = std::max(2 * sorted[sorted.size() / 10], loudest * 1e-8);
  // Only a level that the sound stays at is background. Otherwise it was still dying away.
  const auto last = std::ranges::find_if(powers, [&](double power) { return power < background; });
  const Index runs = last - powers.begin();
  const bool levels_off =
      runs > 0 && runs < std::ssize(powers) * 3 / 4 && background < loudest / 100;
  return std::min((levels_off ? runs : std::ssize(powers)) * run, std::ssize(samples));
}

}  // namespace

std::vector<double> read_recording(const View& recording, Stream stream) {
  if (is_complex(recording.dtype())) {
    fail(ErrorKind::type, "the recording is {}; it must be real", name(recording.dtype()));
  }
  const Index channels = recording.rank() == 2 ? recording.shape()[1] : 1;
  if (recording.rank() < 1 || recording.rank() > 2 || recording.size() == 0 ||
      channels > max_channels) {
    fail(ErrorKind::value,
         "the recording has shape {}; allowed are (samples) and (samples, channels), not empty "
         "and with at most {} channels",
         recording.shape().str(), max_channels);
  }
  const double full_scale = with_real_type(recording.dtype(), []<class T>(T) {
    return std::is_integral_v<T> ? std::ldexp(1.0, 8 * sizeof(T) - 1) : 1.0;
  });
  const std::vector<double> values = Coefficients::read_unchecked(recording, stream).values;
  std::vector<double> samples(recording.shape()[0]);
  for (Index i = 0; i < std::ssize(values); ++i) {
    if (!(std::abs(values[i] / full_scale) <= loudest_sample)) {
      fail(ErrorKind::value, "the recording holds {} at sample {}; allowed are -{:g} to {:g}",
           values[i], i / channels, loudest_sample, loudest_sample);
    }
    samples[i / channels] += values[i] / (full_scale * channels);
  }
  // The median, since the hit itself would move the mean.
  std::vector<double> sorted = samples;
  const auto middle = sorted.begin() + std::ssize(sorted) / 2;
  std::ranges::nth_element(sorted, middle);
  for (double& sample : samples) sample -= *middle;
  return samples;
}

HitSpan find_hit(std::span<const double> samples, double fs) {
  sample_rates.check("fs", fs);
  const Index onset = find_onset(samples, fs);
  const Index rest = std::min(std::ssize(samples) - onset, static_cast<Index>(longest_hit * fs));
  if (rest < shortest_hit * fs) {
    fail(ErrorKind::value, "the recording ends {:.2g} ms after its hit; it needs at least {:g} ms",
         1000 * rest / fs, 1000 * shortest_hit);
  }
  return {onset, onset + find_length(samples.subspan(onset, rest), fs)};
}

}  // namespace impact

HitSpan find_hit(const View& recording, double fs, const Execution& execution) {
  return named("find_hit", [&] {
    return impact::find_hit(impact::read_recording(recording, execution.stream), fs);
  });
}

}  // namespace abreast::signal
