#pragma once

#include <cstdint>

namespace abreast {

/// SplitMix64: a number depends only on the seed and on its place in the sequence, on any machine.
class Random {
 public:
  explicit Random(std::uint64_t seed) : key_(mix(seed)) {}

  /// An unrelated sequence for each `index`, whatever has been drawn from this one.
  Random branch(std::uint64_t index) const { return Random(key_ ^ mix(~index)); }

  std::uint64_t bits() { return mix(key_ + ++counter_ * 0x9E3779B97F4A7C15); }

  double uniform(double low, double high) {
    return low + (high - low) * (static_cast<double>(bits() >> 11U) * 0x1p-53);
  }

  /// Mean 0 and variance 1. The sum of eight uniform bytes, which needs no logarithm: it is normal
  /// but for tails that end at 4.9.
  float nearly_normal() {
    constexpr std::uint64_t even_bytes = 0x00FF00FF00FF00FF;
    const std::uint64_t bytes = bits();
    const std::uint64_t pairs = (bytes & even_bytes) + (bytes >> 8U & even_bytes);
    const auto sum = static_cast<int>(pairs * 0x0001000100010001 >> 48U);
    return static_cast<float>(sum - 1020) * (1 / 209.0215F);
  }

 private:
  static std::uint64_t mix(std::uint64_t x) {
    x = (x ^ x >> 30U) * 0xBF58476D1CE4E5B9;
    x = (x ^ x >> 27U) * 0x94D049BB133111EB;
    return x ^ x >> 31U;
  }

  std::uint64_t key_;
  std::uint64_t counter_ = 0;
};

}  // namespace abreast
