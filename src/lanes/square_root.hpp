#pragma once

#include "lanes/lanes.hpp"

namespace abreast::inline ABREAST_TARGET {

/// Correctly rounded, so the same on every device.
ABREAST_INLINE Reals<double> square_root(Reals<double> value) {
#if ABREAST_ON_GPU
  return std::sqrt(value);
#else
  return hn::Sqrt(value);
#endif
}

}  // namespace abreast::inline ABREAST_TARGET
