// Filters for all channels, or one for each.
#pragma once

#include <string_view>
#include <vector>

#include "signal/coefficients.hpp"
#include "signal/fir/fir.hpp"

namespace abreast::signal {

/// The rows of `values`, which has one for each place in `batch`, repeated to have one for each
/// place in `channels`. Throws unless the first broadcasts to the second.
std::vector<double> spread_rows(std::string_view argument, std::span<const double> values,
                                const Shape& batch, const Shape& channels);

/// The taps of FIR filters.
class TapBank {
 public:
  TapBank() = default;
  /// The last axis holds the taps.
  explicit TapBank(const Coefficients& taps, double gain = 1);

  Index length() const { return length_; }
  bool is_complex() const { return !imaginary_.empty(); }
  bool is_shared() const { return std::ssize(real_) == length_; }
  /// With one filter for each channel, unless it is shared.
  TapBank for_channels(std::string_view argument, const Shape& channels) const;
  /// Refers to this bank.
  Fir fir(Index up = 1, Index down = 1, Index delay = 0) const;

 private:
  Shape batch_;
  Index length_ = 0;
  std::vector<double> real_;
  std::vector<double> imaginary_;
};

}  // namespace abreast::signal
