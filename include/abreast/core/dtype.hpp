#pragma once

#include <complex>
#include <cstdint>
#include <string_view>
#include <type_traits>

namespace abreast {

enum class DType : std::uint8_t {
  uint8,
  int8,
  uint16,
  int16,
  uint32,
  int32,
  uint64,
  int64,
  float32,
  float64,
  complex64,
  complex128
};

/// NumPy's name for the type.
std::string_view name(DType dtype);

constexpr int size_of(DType dtype) {
  switch (dtype) {
    case DType::uint8:
    case DType::int8: return 1;
    case DType::uint16:
    case DType::int16: return 2;
    case DType::uint32:
    case DType::int32:
    case DType::float32: return 4;
    case DType::complex128: return 16;
    default: return 8;
  }
}

constexpr bool is_complex(DType dtype) {
  return dtype == DType::complex64 || dtype == DType::complex128;
}

template <class T>
  requires std::is_arithmetic_v<T>
constexpr DType dtype_of() {
  constexpr bool is_signed = std::is_signed_v<T>;
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? DType::float32 : DType::float64;
  switch (sizeof(T)) {
    case 1: return is_signed ? DType::int8 : DType::uint8;
    case 2: return is_signed ? DType::int16 : DType::uint16;
    case 4: return is_signed ? DType::int32 : DType::uint32;
    default: return is_signed ? DType::int64 : DType::uint64;
  }
}

template <class T>
  requires(std::is_same_v<T, std::complex<float>> || std::is_same_v<T, std::complex<double>>)
constexpr DType dtype_of() {
  return sizeof(T) == 8 ? DType::complex64 : DType::complex128;
}

}  // namespace abreast
