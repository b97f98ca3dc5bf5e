#include "signal/fir/taps.hpp"

#include <cmath>
#include <numbers>

namespace abreast::signal {

LowPass::LowPass(const Fir& fir)
    : window_(fir.window), middle_(static_cast<double>(fir.ratio.delay)) {
  const auto mean_over = [&](Index side) {
    double sum = shape(0);
    for (Index tap = 1; tap <= side; ++tap)
      sum += 2 * shape(static_cast<double>(tap) / static_cast<double>(side));
    return sum / static_cast<double>(side);
  };
  // The mean nears its limit with the square of the taps' spacing, so two coarser ones give it.
  constexpr Index coarse = 2048;
  double mean = mean_over(std::min(fir.ratio.delay, 2 * coarse));
  if (fir.ratio.delay > 2 * coarse) {
    const double finer = 2 * coarse / middle_;
    mean += (mean - mean_over(coarse)) / 3 * (1 - finer * finer);
  }
  gain_ = static_cast<double>(fir.ratio.up) / (mean * middle_);
}

double LowPass::operator()(double tap) const { return gain_ * shape((tap - middle_) / middle_); }

double LowPass::shape(double position) const {
  const double angle = std::numbers::pi * low_pass_crossings * position;
  return window_.at(position) * (angle == 0 ? 1 : std::sin(angle) / angle);
}

std::vector<double> real_taps_of(const Fir& fir) {
  if (!fir.is_designed()) return {fir.real_taps.begin(), fir.real_taps.end()};
  const LowPass low_pass(fir);
  std::vector<double> taps(fir.ratio.taps);
  for (Index tap = 0; tap <= fir.ratio.delay; ++tap) {
    taps[tap] = taps[fir.ratio.taps - 1 - tap] = low_pass(static_cast<double>(tap));
  }
  return taps;
}

}  // namespace abreast::signal
