// What coefficients and collisions may be. Within these limits nothing overflows a float.
#pragma once

#include <string_view>

#include "core/fail.hpp"

namespace abreast::signal::impact {

struct Limits {
  double low;
  double high;

  void check(std::string_view argument, double value) const {
    if (value >= low && value <= high) return;
    fail(ErrorKind::value, "{} is {}; allowed are {:g} to {:g}", argument, value, low, high);
  }
};

inline constexpr Limits sample_rates = {4000, 768'000};
inline constexpr Limits frequencies = {1, 1e6};
inline constexpr Limits decays = {0.1, 1e6};
inline constexpr Limits levels = {0, 1e12};
inline constexpr double loudest_sample = 1e10;
inline constexpr Limits contact_times = {1e-6, 0.1};
inline constexpr Limits frictions = {0, 2};

}  // namespace abreast::signal::impact
