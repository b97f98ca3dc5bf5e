// Runs of bytes, and the integers that file headers store in them.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "abreast/core/array.hpp"

namespace abreast {

static_assert(std::endian::native == std::endian::little);

using Bytes = std::span<const std::uint8_t>;
using MutableBytes = std::span<std::uint8_t>;

/// The elements of a host array without gaps.
inline Bytes bytes_of(const View& view) {
  return {static_cast<const std::uint8_t*>(view.data()), static_cast<std::size_t>(view.bytes())};
}
inline MutableBytes bytes_of(const MutableView& view) {
  return {static_cast<std::uint8_t*>(view.data()), static_cast<std::size_t>(view.bytes())};
}
inline Bytes bytes_of(std::string_view text) {
  return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}
inline std::string_view text_of(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// Bytes from the memory pool, not initialised.
inline Array byte_buffer(std::int64_t size) { return Array::empty({size}, DType::uint8); }

inline std::uint32_t load_big_endian(Bytes bytes) {
  std::uint32_t value = 0;
  for (const std::uint8_t byte : bytes) value = value << 8U | byte;
  return value;
}

inline std::uint32_t load_little_endian(Bytes bytes) {
  std::uint32_t value = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) value |= std::uint32_t{bytes[i]} << (8 * i);
  return value;
}

inline std::uint64_t load_little_endian_64(Bytes bytes) {
  return load_little_endian(bytes.first(4)) | std::uint64_t{load_little_endian(bytes.subspan(4, 4))}
                                                  << 32U;
}

inline void store_little_endian(MutableBytes bytes, std::uint64_t value) {
  for (std::uint8_t& byte : bytes)
    byte = static_cast<std::uint8_t>(std::exchange(value, value >> 8U));
}

inline void append_big_endian(std::vector<std::uint8_t>& bytes, std::uint64_t value, int size) {
  for (int i = size - 1; i >= 0; --i) bytes.push_back(static_cast<std::uint8_t>(value >> (8 * i)));
}

inline void append_little_endian(std::vector<std::uint8_t>& bytes, std::uint64_t value, int size) {
  for (int i = 0; i < size; ++i) bytes.push_back(static_cast<std::uint8_t>(value >> (8 * i)));
}

}  // namespace abreast
