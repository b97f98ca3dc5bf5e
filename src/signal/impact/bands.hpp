// Where the bands of noise lie, and the filter that makes each.
#pragma once

#include <complex>
#include <vector>

#include "abreast/signal/impact.hpp"

namespace abreast::signal::impact {

inline constexpr double lowest_heard = 20;
inline constexpr double highest_heard = 20'000;

/// The edges of `max_noise_bands` bands from `lowest_heard` up, spaced much as the ear's are.
std::vector<double> band_edges(double highest);

/// A silent band that fills the space between two edges, overlapping its neighbours a little.
NoiseBand band_between(double low, double high);

/// The pole of a sinusoid that decays.
std::complex<double> pole_of(double frequency, double decay, double fs);

/// Two resonators with the same poles, and a zero at 0 Hz.
class BandFilter {
 public:
  BandFilter(double frequency, double width, double fs);

  std::complex<double> pole() const { return pole_; }
  /// The square of the gain at `angle`, in radians a sample.
  double power_at(double angle) const;
  /// The variance that it gives to white noise of variance 1.
  double total_power() const;

 private:
  std::complex<double> pole_;
};

}  // namespace abreast::signal::impact
