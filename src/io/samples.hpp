// What the codecs share: the layout of an image, and conversions of stored samples.
#pragma once

#include <cstdint>

#include "core/file/bytes.hpp"

namespace abreast::io {

/// The most that Deflate expands its input.
inline constexpr double deflate_expansion = 1032;

/// A host image without gaps, (H, W) or (H, W, C), seen as rows of bytes.
template <class Byte>
struct Rows {
  template <class Image>
  explicit Rows(const Image& image)
      : data(static_cast<Byte*>(image.data())),
        height(image.shape()[0]),
        width(image.shape()[1]),
        channels(image.rank() == 2 ? 1 : static_cast<int>(image.shape()[2])),
        sample_bytes(size_of(image.dtype())),
        pixel_bytes(channels * sample_bytes),
        row_bytes(width * pixel_bytes) {}

  std::span<Byte> operator[](std::int64_t y) const {
    return {data + y * row_bytes, static_cast<std::size_t>(row_bytes)};
  }
  /// How many rows make about `bytes`.
  std::int64_t rows_in(std::int64_t bytes) const {
    return std::clamp<std::int64_t>(bytes / row_bytes, 1, height);
  }

  Byte* data;
  std::int64_t height;
  std::int64_t width;
  int channels;
  int sample_bytes;
  int pixel_bytes;
  std::int64_t row_bytes;
};

using SourceRows = Rows<const std::uint8_t>;
using TargetRows = Rows<std::uint8_t>;

/// `array` itself if it is on the host without gaps, or else such a copy.
Array packed_on_host(const View& array);

/// Refuses a header whose pixels need at least `needed` bytes where the file has `available`.
void require_stored(double needed, std::int64_t available);

/// Refuses a result of more than `max_image_bytes`.
void require_within_limit(double bytes);

/// An array for what a header promises, unless that is over the limit.
Array allocate_within_limit(const Shape& shape, DType dtype);

/// (H, W) for one channel, else (H, W, C).
Array allocate_image(std::int64_t height, std::int64_t width, int channels, DType dtype);

/// Sample `index` of a row of `bits`-wide samples, packed from the high bit of each byte.
inline std::uint32_t packed_sample(const std::uint8_t* row, std::int64_t index, int bits) {
  const std::int64_t first = index * bits / 8;
  const std::int64_t end_bit = (index + 1) * bits;
  std::uint64_t window = 0;
  for (std::int64_t i = first; i * 8 < end_bit; ++i) window = window << 8U | row[i];
  return static_cast<std::uint32_t>((window >> (-end_bit & 7)) & ((std::uint64_t{1} << bits) - 1));
}

/// Maps 0..`largest` onto 0..255.
inline std::uint8_t stretch_to_byte(std::uint64_t value, std::uint64_t largest) {
  return static_cast<std::uint8_t>((value * 255 + largest / 2) / largest);
}
void stretch_to_bytes(MutableBytes samples, std::int64_t largest);

/// Copies samples between this machine's byte order and big-endian. `target` may be `source`.
void copy_swapping_bytes(Bytes source, MutableBytes target, int sample_bytes);

/// The float32 values of an array that holds the bits of float16.
Array widen_float16(const Array& halves);

/// RGB from uint8 or uint16 CMYK, without a colour profile. Further channels are kept.
Array cmyk_to_rgb(const Array& cmyk, bool inverted);

}  // namespace abreast::io
