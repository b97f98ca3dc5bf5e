#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <vector>

namespace abreast::shape {

/// Magnitudes, counted in steps of about 4%.
class Histogram {
 public:
  void add(float strength, double weight) {
    weights_[std::bit_cast<std::uint32_t>(std::abs(strength)) >> dropped_bits] += weight;
  }
  /// The strength with `share` of the weight below it; 0 if there is none.
  float quantile(double share) const {
    double rest = share * std::accumulate(weights_.begin(), weights_.end(), 0.0);
    std::uint32_t bin = 0;
    while (rest > weights_[bin] && bin + 1 < weights_.size()) rest -= weights_[bin++];
    return std::bit_cast<float>(bin << dropped_bits);
  }

 private:
  static constexpr int dropped_bits = 19;
  std::vector<double> weights_ = std::vector<double>(1U << (31 - dropped_bits));
};

}  // namespace abreast::shape
