// Real polynomials in powers of 1/z, held as their roots.
#pragma once

#include <complex>
#include <limits>
#include <span>
#include <vector>

#include "abreast/core/array.hpp"

namespace abreast::signal::design {

/// Narrow filters crowd their roots, so designs are rounded to double only at the end.
using Real = long double;
using Root = std::complex<Real>;

constexpr Real infinity = std::numeric_limits<Real>::infinity();

/// Not `std::isinf`, which valgrind gets wrong for a long double.
inline bool is_at_infinity(Root root) { return root.real() == infinity; }

/// Of a conjugate pair, only the upper root is listed. A delay is a root at infinity.
using Roots = std::vector<Root>;

inline bool is_real(Root root) { return root.imag() == 0; }

/// One root for each coefficient after the first. They must be finite, and not all zero.
Roots find_roots(std::span<const double> coefficients);

/// A filter's constant factor, in a form that no order can underflow.
struct Gain {
  Real log2 = 0;
  bool negative = false;
};

/// Second-order sections, (sections, 6). Each has the zeros nearest to its poles, and the poles
/// nearest to the unit circle come last. The first takes the gain, unless only all together can.
Array to_sections(Roots zeros, Roots poles, Gain gain);

}  // namespace abreast::signal::design
