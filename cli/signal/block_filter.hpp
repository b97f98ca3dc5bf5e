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
  std::optional<Array> sos = {};  ///< (sections, 6), or (channels, sections, 6).
  Array b = {};
  std::optional<Array> a = {};

  bool are_complex() const;
  /// How many channels have a filter of their own, or 1 if all share one.
  std::int64_t channels() const { return sos && sos->rank() == 3 ? sos->shape()[0] : 1; }
  /// The (sections, 6) of one of them.
  MutableView sections_of(std::int64_t channel) const;

  BlockFilter at_rest(const io::SignalInfo& signal) const;
  /// As after a long run of the first frame of `block`.
  BlockFilter settled_on(const View& block) const;
};

}  // namespace abreast::cli
