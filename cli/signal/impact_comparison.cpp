#include "cli/signal/impact_comparison.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "cli/plot/chart.hpp"
#include "cli/signal/blocks.hpp"
#include "core/views.hpp"

namespace abreast::cli {
namespace {

using Sound = ImpactComparison::Sound;

/// Charts show this many decibels below their highest.
constexpr double shown_range = 80;

double decibels(double power) { return 10 * std::log10(power + 1e-30); }

std::vector<double> mean_of_channels(const View& frames) {
  const Array packed = copy_to(frames, Device::cpu());
  const Index channels = packed.rank() == 2 ? packed.shape()[1] : 1;
  std::vector<double> samples(frames_in(packed));
  with_precision(packed.dtype(), [&]<class Real>(Real) {
    const auto* values = static_cast<const Real*>(packed.data());
    for (Index i = 0; i < packed.size(); ++i) samples[i / channels] += values[i] / channels;
  });
  return samples;
}

/// One segment without a taper, which would hide the attack.
Array density_of(const Sound& sound) {
  const std::size_t length =
      std::min<std::size_t>(std::bit_ceil(std::lround(4 * sound.fs) + 0UL), 1 << 20);
  std::vector<double> padded = sound.samples;
  padded.resize(length);
  signal::Spectrum spectrum({.fs = sound.fs,
                             .nperseg = static_cast<int>(length),
                             .window = {signal::Window::Kind::boxcar}});
  spectrum.add(View(padded.data(), {std::ssize(padded)}));
  return spectrum.density();
}

/// The energy in bands `1 / per_octave` wide, by octaves from 1 kHz.
Series band_levels(const Sound& sound, int per_octave, double lowest, double highest) {
  const auto* density = static_cast<const double*>(sound.density.data());
  const double bins_per_hertz = 2 * static_cast<double>(sound.density.size() - 1) / sound.fs;
  const auto band_at = [&](double hertz) {
    return std::lround(std::log2(hertz / 1000) * per_octave);
  };
  const auto first_bin = [&](long band) {
    return std::lround(1000 * std::exp2((band - 0.5) / per_octave) * bins_per_hertz);
  };
  Series series = {sound.name, {}, {}};
  for (long band = band_at(lowest);
       band <= band_at(highest) && first_bin(band + 1) < sound.density.size(); ++band) {
    series.x.push_back(static_cast<double>(band) / per_octave);
    series.y.push_back(
        decibels(std::accumulate(density + first_bin(band), density + first_bin(band + 1), 0.0)));
  }
  return series;
}

Series third_octaves(const Sound& sound) { return band_levels(sound, 3, 100, 16'000); }

Series level_over_time(const Sound& sound, Index samples) {
  constexpr Index points = 100;
  const Index step = ceil_div(samples, points);
  Series series = {sound.name, {}, {}};
  for (Index first = 0; first + step <= std::min(samples, std::ssize(sound.samples));
       first += step) {
    const auto begin = sound.samples.begin() + first;
    series.x.push_back(1000 * (first + step / 2.0) / sound.fs);
    series.y.push_back(decibels(std::inner_product(begin, begin + step, begin, 0.0) / step));
  }
  return series;
}

/// Raises what lies too far below the highest of both. Returns the range that is left.
std::vector<double> limit_range(std::vector<Series>& pair) {
  double highest = decibels(0);
  for (const Series& series : pair) {
    for (const double level : series.y) highest = std::max(highest, level);
  }
  double lowest = highest;
  for (Series& series : pair) {
    for (double& level : series.y) {
      level = std::max(level, highest - shown_range);
      lowest = std::min(lowest, level);
    }
  }
  return {lowest, highest};
}

}  // namespace

ImpactComparison::ImpactComparison(const View& recording, double fs,
                                   const signal::Material& material)
    : hit_(signal::find_hit(recording, fs)),
      recorded_{"recording", fs, mean_of_channels(slice(recording, 0, hit_.begin, hit_.end))},
      made_{"synthesis", fs, mean_of_channels(material.render({.variation = 0}, fs))} {
  for (Sound* sound : {&recorded_, &made_}) sound->density = density_of(*sound);
}

double ImpactComparison::spectral_distance() const {
  const std::vector<double> recorded = third_octaves(recorded_).y;
  const std::vector<double> made = third_octaves(made_).y;
  double sum = 0;
  for (std::size_t i = 0; i < made.size(); ++i) sum += std::pow(made[i] - recorded[i], 2);
  return std::sqrt(sum / static_cast<double>(made.size()));
}

void ImpactComparison::draw(const std::filesystem::path& path, const std::string& heading) const {
  const std::string octaves = "octaves from 1 kHz";
  const auto of_both = [&](const auto& make) { return std::vector{make(recorded_), make(made_)}; };
  const auto overlaid = [](std::string title, std::string x_label, std::vector<Series> pair) {
    limit_range(pair);
    return Chart{std::move(title), std::move(x_label), std::move(pair)};
  };

  std::vector<Series> spectra =
      of_both([](const Sound& sound) { return band_levels(sound, 48, 32, 20'000); });
  const std::vector<double> range = limit_range(spectra);
  for (Series& spectrum : spectra) spectrum.name = "dB in each 1/48 octave";
  const Index shown = std::ssize(recorded_.samples) * 3 / 2;
  write_charts(
      path, heading,
      {{{"Recording", octaves, {spectra[0]}, range}, {"Synthesis", octaves, {spectra[1]}, range}},
       {overlaid("Third octaves, dB", octaves, of_both(third_octaves)),
        overlaid("Decay, dB", "ms",
                 of_both([&](const Sound& sound) { return level_over_time(sound, shown); }))}});
}

}  // namespace abreast::cli
