// The element types of signals.
#pragma once

#include "abreast/core/dtype.hpp"

namespace abreast::signal {

/// The type of a complex number's parts. A real type is its own.
constexpr DType part_type(DType dtype) {
  if (!is_complex(dtype)) return dtype;
  return dtype == DType::complex64 ? DType::float32 : DType::float64;
}

constexpr DType float_type(bool single, bool complex) {
  if (complex) return single ? DType::complex64 : DType::complex128;
  return single ? DType::float32 : DType::float64;
}

constexpr bool is_single(DType dtype) { return part_type(dtype) == DType::float32; }

constexpr bool is_integer(DType dtype) {
  return !is_single(dtype) && part_type(dtype) != DType::float64;
}

/// What a filter gives for a signal of type `dtype`.
constexpr DType filtered_type(DType dtype, bool complex_coefficients = false) {
  return float_type(is_single(dtype), is_complex(dtype) || complex_coefficients);
}

/// What two signals give together.
constexpr DType wider_type(DType a, DType b) {
  return float_type(is_single(a) && is_single(b), is_complex(a) || is_complex(b));
}

/// Calls `use(float{})` or `use(double{})`.
template <class Use>
auto with_float_type(DType dtype, const Use& use) {
  return is_single(dtype) ? use(float{}) : use(double{});
}

/// Calls `use.template operator()<T, Parts>()`.
void with_channel_type(DType dtype, int parts, const auto& use) {
  with_float_type(dtype, [&]<class T>(T) {
    parts == 2 ? use.template operator()<T, 2>() : use.template operator()<T, 1>();
  });
}

}  // namespace abreast::signal
