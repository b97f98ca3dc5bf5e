#pragma once

#include <complex>
#include <memory>
#include <span>
#include <vector>

namespace abreast::signal::impact {

/// Transforms in double precision, whose lengths are powers of two. Keeps their tables.
class Fourier {
 public:
  using Bins = std::vector<std::complex<double>>;

  Fourier();
  ~Fourier();

  /// Pads the samples with zeros to `length`, and gives `length / 2 + 1` bins.
  Bins forward(std::span<const double> samples, std::size_t length);
  /// Of complex samples, one for each bin.
  Bins inverse(const Bins& bins);

 private:
  struct Tables;
  std::unique_ptr<Tables> tables_;
};

}  // namespace abreast::signal::impact
