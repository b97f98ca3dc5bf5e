// PNG's row filters, which store each byte as its difference from a prediction.
#pragma once

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "core/file/bytes.hpp"

namespace abreast::io {

inline constexpr std::string_view png_signature = "\x89PNG\r\n\x1A\n";

/// Filters or unfilters successive rows. A filtered row is one byte that names the filter, then
/// the differences.
class PngRowFilter {
 public:
  /// The bytes that must be accessible past the end of a filtered row.
  static constexpr int slack = 8;

  PngRowFilter(std::int64_t row_bytes, int pixel_bytes);

  /// The newest row of pixels, big-endian. Zero at first.
  MutableBytes row() { return MutableBytes(row_).subspan(slack, row_bytes_); }
  /// Makes `row()` the row above.
  void advance() { std::swap(row_, above_); }
  void filter(std::uint8_t* filtered) const;
  void unfilter(const std::uint8_t* filtered);

 private:
  std::int64_t row_bytes_;
  int pixel_bytes_;
  /// Both have zeros before the row, for the pixel left of the first, and slack after it.
  std::vector<std::uint8_t> row_;
  std::vector<std::uint8_t> above_;
};

}  // namespace abreast::io
