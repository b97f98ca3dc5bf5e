#pragma once

#include <cstdint>

#include "abreast/core/dtype.hpp"
#include "core/portable.hpp"

namespace abreast {

/// Calls `use(T{})` with the C++ type of `dtype`, which must not be complex.
ABREAST_CALLS_EITHER
template <class Use>
ABREAST_PORTABLE auto with_real_type(DType dtype, const Use& use) {
  switch (dtype) {
    case DType::uint8: return use(std::uint8_t{});
    case DType::int8: return use(std::int8_t{});
    case DType::uint16: return use(std::uint16_t{});
    case DType::int16: return use(std::int16_t{});
    case DType::uint32: return use(std::uint32_t{});
    case DType::int32: return use(std::int32_t{});
    case DType::uint64: return use(std::uint64_t{});
    case DType::int64: return use(std::int64_t{});
    case DType::float32: return use(float{});
    default: return use(double{});
  }
}

}  // namespace abreast
