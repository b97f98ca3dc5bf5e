#pragma once

#include "lanes/lanes.hpp"

namespace abreast::inline ABREAST_TARGET {

/// 1 / sqrt(x) for a normal x > 0, and finite at 0. The relative error is below 6.6e-4 for one step
/// and 1e-6 for two. The processors' own estimates differ from each other.
template <int Steps>
ABREAST_INLINE Floats inverse_sqrt(Floats x) {
  Floats root = floats_of(splat<Ints>(0x5F1FFFF9) - shift_right(bits_of(x), 1));
  root = root * splat<Floats>(0.703952253F) *
         minus_product(splat<Floats>(2.38924456F), x * root, root);
  if constexpr (Steps == 2) {
    root = root * minus_product(splat<Floats>(1.5F), splat<Floats>(0.5F) * x * root, root);
  }
  return root;
}

}  // namespace abreast::inline ABREAST_TARGET
