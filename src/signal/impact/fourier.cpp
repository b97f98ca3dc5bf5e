#include "signal/impact/fourier.hpp"

#include <unsupported/Eigen/FFT>

namespace abreast::signal::impact {

struct Fourier::Tables : Eigen::FFT<double> {};

Fourier::Fourier() : tables_(std::make_unique<Tables>()) { tables_->SetFlag(Tables::HalfSpectrum); }
Fourier::~Fourier() = default;

Fourier::Bins Fourier::forward(std::span<const double> samples, std::size_t length) {
  std::vector<double> padded(samples.begin(), samples.end());
  padded.resize(length);
  Bins bins;
  tables_->fwd(bins, padded);
  return bins;
}

Fourier::Bins Fourier::inverse(const Bins& bins) {
  Bins samples;
  tables_->inv(samples, bins);
  return samples;
}

}  // namespace abreast::signal::impact
