#pragma once

#include "core/portable.hpp"

namespace abreast::inline ABREAST_TARGET {

/// One sample through a section in transposed direct form II, rounded as SciPy rounds it.
/// `coefficients` has b and then a, each `order + 1` long.
template <class V, class Coefficients, class Delays>
ABREAST_INLINE V direct_step(int order, const Coefficients& coefficients, Delays& delays,
                             const V& x) {
  const V y = delays[0] + coefficients[0] * x;
  for (int i = 1; i < order; ++i) {
    delays[i - 1] = delays[i] + x * coefficients[i] - y * coefficients[order + 1 + i];
  }
  delays[order - 1] = x * coefficients[order] - y * coefficients[2 * order + 1];
  return y;
}

}  // namespace abreast::inline ABREAST_TARGET
