// The arithmetic of convolution.hpp.
#pragma once

#include "lanes/fft.hpp"
#include "signal/fft/convolution.hpp"

namespace abreast::inline ABREAST_TARGET {

/// A root for the pass below `node`, or below the nodes from it, one in each lane.
/// `low_root(slot, node)` reads the table for the low bits. A node without high bits gives the same
/// root either way.
template <class L, class T>
ABREAST_INLINE ComplexOf<L> pass_root(const T* roots, int node, int stage, int child,
                                      bool has_high_bits, const auto& low_root) {
  const ComplexOf<L> low =
      low_root(signal::root_slot(stage, child), node & (signal::low_nodes - 1));
  if (!has_high_bits) return low;
  const int high = (node >> signal::low_node_bits) * signal::pass_stages;
  return low * Twiddles<T>{roots + signal::high_roots_start + 2 * high}[stage];
}

/// The kernel's spectrum carries the inverse transform's factor.
template <class L>
ABREAST_INLINE ComplexOf<L> scaled_for_inverse(const ComplexOf<L>& item, int bits) {
  const L scale = splat<L>(1 / static_cast<Element<L>>(1 << bits));
  return {item.re * scale, item.im * scale};
}

template <class L>
ABREAST_INLINE Mask<L> is_finite(L value) {
  return value * splat<L>(0) == splat<L>(0);
}

}  // namespace abreast::inline ABREAST_TARGET
