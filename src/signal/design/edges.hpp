#pragma once

#include <cmath>
#include <span>
#include <string_view>
#include <vector>

#include "core/fail.hpp"

namespace abreast::signal::design {

inline void check_positive(std::string_view argument, double value) {
  if (value > 0 && std::isfinite(value)) return;
  fail(ErrorKind::value, "{} is {}; it must be finite and above 0", argument, value);
}

/// Rising frequencies, as fractions of the Nyquist frequency.
inline std::vector<double> normalized_edges(std::string_view argument,
                                            std::span<const double> edges, double fs) {
  check_positive("fs", fs);
  const double nyquist = fs / 2;
  std::vector<double> fractions;
  for (std::size_t i = 0; i < edges.size(); ++i) {
    fractions.push_back(edges[i] / nyquist);
    if (!(fractions[i] > 0 && fractions[i] < 1)) {
      fail(ErrorKind::value, "{} is {}; it must be above 0 and below {}, half the sample rate",
           argument, edges[i], nyquist);
    }
    if (i > 0 && fractions[i] <= fractions[i - 1]) {
      fail(ErrorKind::value, "{} has {} after {}; the edges must rise", argument, edges[i],
           edges[i - 1]);
    }
  }
  return fractions;
}

}  // namespace abreast::signal::design
