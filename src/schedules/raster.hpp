// What the schedules work on: batches of grids of samples, and what lies around each grid.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "abreast/core/border.hpp"
#include "abreast/core/dtype.hpp"
#include "core/portable.hpp"

namespace abreast {

constexpr int max_channels = 4;

/// Strides are in bytes. A row is `width * channels` samples.
struct Raster {
  std::byte* data;
  DType dtype;
  int channels;
  Index items;
  Index height;
  Index width;
  Index item_stride;
  Index row_stride;
  Index pixel_stride;
  Index channel_stride;
  /// Each row's samples are neighbours in memory, and aligned to their size.
  bool is_packed;
  /// Packed, and every row starts on a multiple of 16 bytes.
  bool is_aligned;

  ABREAST_PORTABLE Index row_samples() const { return width * channels; }
  ABREAST_PORTABLE Index samples() const { return items * height * row_samples(); }
  ABREAST_PORTABLE std::byte* row(Index item, Index y) const {
    return data + item * item_stride + y * row_stride;
  }
  ABREAST_PORTABLE Index offset(Index x, int channel) const {
    return x * pixel_stride + channel * channel_stride;
  }
};

/// Sets `is_packed` and `is_aligned` from the address and the strides.
inline void note_packing(Raster& raster) {
  const Index bytes = size_of(raster.dtype);
  const Index offsets =
      reinterpret_cast<std::intptr_t>(raster.data) | raster.item_stride | raster.row_stride;
  raster.is_packed = (offsets & (bytes - 1)) == 0 &&
                     (raster.channels == 1 || raster.channel_stride == bytes) &&
                     (raster.width == 1 || raster.pixel_stride == raster.channels * bytes);
  raster.is_aligned = raster.is_packed && offsets % 16 == 0;
}

/// A packed raster in aligned `memory`, with `pitch` bytes to a row.
inline Raster packed_raster(std::byte* memory, DType dtype, int channels, const Raster& like,
                            Index pitch) {
  const Index bytes = size_of(dtype);
  return {memory,
          dtype,
          channels,
          like.items,
          like.height,
          like.width,
          like.height * pitch,
          pitch,
          bytes * channels,
          bytes,
          true,
          pitch % 16 == 0};
}

/// What the buffers of all threads, or blocks, may add up to.
inline Index scratch_budget(const Raster& raster) {
  constexpr Index least = Index{8} << 20;
  return 4 * raster.samples() > least ? 4 * raster.samples() : least;
}

/// A source that is not empty, and targets of the same size that do not overlap it.
struct RasterJob {
  Raster source;
  Raster targets[2];
  Border border;
  /// The value beyond a constant border, exact in the source's type.
  float fill;
  /// Roughly what a sample takes one CPU thread, which decides how many are woken.
  double cpu_ns;
};

/// How many pixels a window covers on each side of its own.
struct Reach {
  int up = 0;
  int down = 0;
  int left = 0;
  int right = 0;

  ABREAST_PORTABLE static constexpr Reach of_window(int height, int width) {
    return {height / 2, (height - 1) / 2, width / 2, (width - 1) / 2};
  }
  ABREAST_PORTABLE constexpr int height() const { return up + 1 + down; }
  ABREAST_PORTABLE constexpr int width() const { return left + 1 + right; }
};

constexpr Index outside = -1;

/// After how many steps a border repeats, or 0 if it does not.
ABREAST_PORTABLE Index border_period(Index size, Border border) {
  switch (border) {
    case Border::mirror: return size > 1 ? 2 * size - 2 : 1;
    case Border::reflect: return 2 * size;
    case Border::wrap: return size;
    default: return 0;
  }
}

/// The index in [0, size) that holds the value at `index`, or `outside` for a constant border.
ABREAST_PORTABLE Index resolve(Index index, Index size, Border border) {
  if (static_cast<std::uint64_t>(index) < static_cast<std::uint64_t>(size)) return index;
  if (border == Border::constant) return outside;
  if (border == Border::nearest) return index < 0 ? 0 : size - 1;
  const Index period = border_period(size, border);
  // Only a window larger than its image needs the slow division.
  if (index < -period || index >= 2 * period) index %= period;
  if (index < 0) index += period;
  if (index >= period) index -= period;
  return index < size ? index : period - index - (border == Border::reflect ? 1 : 0);
}

/// A sample at any alignment.
template <class T>
ABREAST_PORTABLE T read_sample(const std::byte* address) {
  T value;
#ifdef __CUDA_ARCH__
  // Volatile, or the compiler would use single bytes for both cases.
  if (reinterpret_cast<std::uintptr_t>(address) % sizeof(T) == 0) {
    return *reinterpret_cast<const T*>(address);
  }
  std::byte bytes[sizeof(T)];
  for (unsigned i = 0; i < sizeof(T); ++i)
    bytes[i] = static_cast<const volatile std::byte*>(address)[i];
  address = bytes;
#endif
  memcpy(&value, address, sizeof value);
  return value;
}

template <class T>
ABREAST_PORTABLE void write_sample(std::byte* address, T value) {
#ifdef __CUDA_ARCH__
  if (reinterpret_cast<std::uintptr_t>(address) % sizeof(T) == 0) {
    *reinterpret_cast<T*>(address) = value;
    return;
  }
  std::byte bytes[sizeof(T)];
  memcpy(bytes, &value, sizeof value);
  for (unsigned i = 0; i < sizeof(T); ++i) static_cast<volatile std::byte*>(address)[i] = bytes[i];
#else
  memcpy(address, &value, sizeof value);
#endif
}

/// The source's value anywhere, inside or outside.
template <class T>
ABREAST_PORTABLE T source_at(const RasterJob& job, Index item, Index y, Index x, int channel) {
  const Raster& source = job.source;
  y = resolve(y, source.height, job.border);
  x = resolve(x, source.width, job.border);
  if (y == outside || x == outside) return static_cast<T>(job.fill);
  return read_sample<T>(source.row(item, y) + source.offset(x, channel));
}

/// Calls `function(T{})` for the sample type: uint8, uint16 or float32.
ABREAST_CALLS_EITHER
template <class Function>
ABREAST_PORTABLE void with_sample_type(const Raster& raster, const Function& function) {
  if (raster.dtype == DType::uint8) return function(std::uint8_t{});
  if (raster.dtype == DType::uint16) return function(std::uint16_t{});
  function(float{});
}

/// Calls `function` with the channel count as an `std::integral_constant`.
template <class Function>
void with_channels(const Raster& raster, const Function& function) {
  switch (raster.channels) {
    case 1: return function(std::integral_constant<int, 1>());
    case 2: return function(std::integral_constant<int, 2>());
    case 3: return function(std::integral_constant<int, 3>());
    default: return function(std::integral_constant<int, max_channels>());
  }
}

}  // namespace abreast
