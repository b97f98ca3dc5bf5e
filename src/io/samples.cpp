#include "io/samples.hpp"

#include <array>
#include <cmath>
#include <cstring>
#include <limits>

#include "abreast/io.hpp"
#include "core/fail.hpp"

namespace abreast::io {
namespace {

template <class Word, class Swap>
void swap_words(Bytes source, MutableBytes target, Swap swap) {
  for (std::size_t i = 0; i < source.size(); i += sizeof(Word)) {
    Word word;
    std::memcpy(&word, &source[i], sizeof word);
    word = swap(word);
    std::memcpy(&target[i], &word, sizeof word);
  }
}

float float16_value(unsigned bits) {
  const auto exponent = static_cast<int>(bits >> 10U & 31U);
  const auto fraction = static_cast<float>(bits & 1023U);
  float magnitude = std::ldexp(exponent == 0 ? 2 * fraction : 1024 + fraction, exponent - 25);
  if (exponent == 31) magnitude = fraction == 0 ? INFINITY : NAN;
  return bits >> 15U == 0 ? magnitude : -magnitude;
}

template <class T>
void convert_cmyk(const Array& cmyk, const Array& rgb, bool inverted) {
  constexpr std::uint32_t full = std::numeric_limits<T>::max();
  const std::uint32_t ink_to_light = inverted ? 0 : full;
  const std::int64_t channels = cmyk.shape()[2];
  const auto* source = static_cast<const T*>(cmyk.data());
  auto* target = static_cast<T*>(rgb.data());
  for (const T* end = source + cmyk.size(); source != end; source += channels) {
    const std::uint32_t white = source[3] ^ ink_to_light;
    for (int c = 0; c < 3; ++c) {
      *target++ = static_cast<T>(((source[c] ^ ink_to_light) * white + full / 2) / full);
    }
    target = std::copy(source + 4, source + channels, target);
  }
}

}  // namespace

Array packed_on_host(const View& array) {
  if (array.device().is_gpu() || !array.is_contiguous()) return copy_to(array, Device::cpu());
  return Array(
      MutableView(const_cast<void*>(array.data()), array.dtype(), array.shape(), array.strides()));
}

void require_stored(double needed, std::int64_t available) {
  if (needed > static_cast<double>(available)) {
    fail(ErrorKind::io, "the file is truncated: its header needs {:.0f} bytes of data, not {}",
         std::ceil(needed), std::max<std::int64_t>(available, 0));
  }
}

void require_within_limit(double bytes) {
  constexpr double gibibyte = 1 << 30;
  if (bytes > max_image_bytes) {
    fail(ErrorKind::io, "the header promises {:.4g} GiB of pixels; the limit is {} GiB",
         bytes / gibibyte, max_image_bytes >> 30);
  }
}

Array allocate_within_limit(const Shape& shape, DType dtype) {
  // An empty axis counts as 1, so that the strides of an empty array cannot overflow either.
  double bytes = size_of(dtype);
  for (const std::int64_t extent : shape) bytes *= std::max(static_cast<double>(extent), 1.0);
  require_within_limit(bytes);
  return Array::empty(shape, dtype);
}

Array allocate_image(std::int64_t height, std::int64_t width, int channels, DType dtype) {
  if (height <= 0 || width <= 0) {
    fail(ErrorKind::io, "the header gives a size of {} x {} pixels", width, height);
  }
  return allocate_within_limit(
      channels == 1 ? Shape{height, width} : Shape{height, width, channels}, dtype);
}

void stretch_to_bytes(MutableBytes samples, std::int64_t largest) {
  std::array<std::uint8_t, 256> stretched = {};
  for (int value = 0; value <= largest; ++value) stretched[value] = stretch_to_byte(value, largest);
  for (std::uint8_t& sample : samples) sample = stretched[sample];
}

void copy_swapping_bytes(Bytes source, MutableBytes target, int sample_bytes) {
  switch (sample_bytes) {
    case 1: std::memmove(target.data(), source.data(), source.size()); break;
    case 2:
      swap_words<std::uint16_t>(source, target, [](auto word) { return std::rotl(word, 8); });
      break;
    case 3:
      swap_words<std::array<std::uint8_t, 3>>(
          source, target, [](auto word) { return std::array{word[2], word[1], word[0]}; });
      break;
    case 4:
      swap_words<std::uint32_t>(source, target, [](auto word) { return __builtin_bswap32(word); });
      break;
    default:
      swap_words<std::uint64_t>(source, target, [](auto word) { return __builtin_bswap64(word); });
  }
}

Array widen_float16(const Array& halves) {
  Array floats = allocate_within_limit(halves.shape(), DType::float32);
  const auto* source = static_cast<const std::uint16_t*>(halves.data());
  std::transform(source, source + halves.size(), static_cast<float*>(floats.data()), float16_value);
  return floats;
}

Array cmyk_to_rgb(const Array& cmyk, bool inverted) {
  const Shape& shape = cmyk.shape();
  Array rgb = Array::empty({shape[0], shape[1], shape[2] - 1}, cmyk.dtype());
  if (cmyk.dtype() == DType::uint8) {
    convert_cmyk<std::uint8_t>(cmyk, rgb, inverted);
  } else {
    convert_cmyk<std::uint16_t>(cmyk, rgb, inverted);
  }
  return rgb;
}

}  // namespace abreast::io
