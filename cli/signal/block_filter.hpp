#pragma once

#include <functional>
#include <optional>

#include "abreast/io/signal.hpp"
#include "abreast/signal.hpp"

namespace abreast::cli {

/// Takes the blocks of one signal, in order.
using BlockFilter = std::function<Array(const View& block, const Execution&)>;

/// Sections, or else a numerator with or without a denominator. All are without gaps.
struct Coefficients {
  std::optional<Array> sos = {};
  Array b = {};
  std::optional<Array> a = {};

  bool are_complex() const;

  BlockFilter at_rest(const io::SignalInfo& signal) const;
  /// As after a long run of the first frame of `block`.
  BlockFilter settled_on(const View& block) const;
};

}  // namespace abreast::cli
