#include "signal/impact/bands.hpp"

#include <numbers>

#include "signal/impact/limits.hpp"

namespace abreast::signal::impact {

using Complex = std::complex<double>;
using std::numbers::pi;

std::vector<double> band_edges(double highest) {
  // Bands are evenly wide below this frequency, and in proportion above it.
  constexpr double knee = 150;
  const double range = (highest + knee) / (lowest_heard + knee);
  std::vector<double> edges(max_noise_bands + 1);
  for (int i = 0; i <= max_noise_bands; ++i) {
    edges[i] = (lowest_heard + knee) * std::pow(range, 1.0 * i / max_noise_bands) - knee;
  }
  return edges;
}

NoiseBand band_between(double low, double high) {
  return {.frequency = (low + high) / 2,
          .width = 1.2 * (high - low),
          .attack_decay = decays.high,
          .tail_decay = decays.high};
}

Complex pole_of(double frequency, double decay, double fs) {
  // Callers divide by it.
  constexpr double least_radius = 1e-3;
  return std::polar(std::max(std::exp(-decay / fs), least_radius), 2 * pi * frequency / fs);
}

BandFilter::BandFilter(double frequency, double width, double fs)
    : pole_(pole_of(frequency, pi * width, fs)) {}

double BandFilter::power_at(double angle) const {
  const Complex z = std::polar(1.0, angle);
  const double resonator = norm(z - pole_) * norm(z - conj(pole_));
  return norm(z - 1.0) / (resonator * resonator);
}

double BandFilter::total_power() const {
  // By partial fractions, the response to an impulse is 2 Re((a + b (n + 1)) pole^n).
  const Complex turn = conj(pole_) / pole_;
  const Complex scale = 1.0 / ((1.0 - turn) * (1.0 - turn));
  const Complex b = (1.0 - 1.0 / pole_) * scale;
  const Complex a = scale / pole_ - 2.0 * turn * b / (1.0 - turn);
  // The sum over n of (a + b (n + 1)) (c + d (n + 1)) ratio^n.
  const auto series = [&](Complex c, Complex d, Complex ratio) {
    const Complex sum = 1.0 / (1.0 - ratio);
    return (sum * (a * c + sum * (a * d + b * c + sum * b * d * (1.0 + ratio)))).real();
  };
  return 2 * (series(conj(a), conj(b), norm(pole_)) + series(a, b, pole_ * pole_));
}

}  // namespace abreast::signal::impact
