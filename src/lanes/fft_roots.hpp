// The roots of unity that fft.hpp needs, computed on the host.
#pragma once

#include <complex>
#include <cstdint>
#include <numbers>
#include <type_traits>
#include <vector>

namespace abreast {

/// The binary digits of `node` in reverse, after the point.
inline double reversed_fraction(std::uint64_t node) {
  double fraction = 0;
  for (double digit = 0.5; node != 0; node >>= 1, digit /= 2) {
    if ((node & 1) != 0) fraction += digit;
  }
  return fraction;
}

template <class T>
std::complex<T> fft_root(std::uint64_t node) {
  using Wide = std::conditional_t<std::is_same_v<T, float>, double, long double>;
  return std::complex<T>(std::polar<Wide>(1, std::numbers::pi_v<Wide> * reversed_fraction(node)));
}

/// Real and imaginary parts, for a cyclic transform of up to 2^size_bits items.
template <class T>
std::vector<T> fft_roots(int size_bits) {
  std::vector<T> pairs;
  for (std::uint64_t node = 0; node < std::uint64_t{1} << (size_bits - 1); ++node) {
    const std::complex<T> root = fft_root<T>(node);
    pairs.insert(pairs.end(), {root.real(), root.imag()});
  }
  return pairs;
}

}  // namespace abreast
