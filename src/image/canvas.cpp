#include "abreast/image/canvas.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include "core/fail.hpp"
#include "image/layout.hpp"

namespace abreast::image {
namespace {

/// (H, W, 3) without alpha, in which grey repeats its one channel.
View as_rgb(const View& image, int channel_axis) {
  const Raster raster = Layout::of(image.shape(), channel_axis).raster(image);
  return {image.data(),
          image.dtype(),
          {raster.height, raster.width, 3},
          {raster.row_stride, raster.pixel_stride, raster.channels < 3 ? 0 : raster.channel_stride},
          image.device()};
}

template <class T>
Array stretched(const Array& image) {
  const std::span samples(static_cast<const T*>(image.data()), image.size());
  double low = std::numeric_limits<double>::infinity();
  double high = -low;
  for (const double sample : samples) {
    if (!std::isfinite(sample)) continue;
    low = std::min(low, sample);
    high = std::max(high, sample);
  }
  const double gain = high > low ? 255 / (high - low) : 0;
  Array result = Array::empty(image.shape(), DType::uint8);
  std::ranges::transform(samples, static_cast<std::uint8_t*>(result.data()), [&](double sample) {
    const double level = (sample - low) * gain;
    return level > 0 ? std::min(level + 0.5, 255.0) : 0;  // NaN is black.
  });
  return result;
}

Array in_eight_bits(const Array& image) {
  switch (image.dtype()) {
    case DType::uint8: return image;
    case DType::uint16: return stretched<std::uint16_t>(image);
    case DType::float32: return stretched<float>(image);
    default:
      fail(ErrorKind::type, "image is {}; allowed are uint8, uint16 and float32",
           name(image.dtype()));
  }
}

/// The first of `count` pixels that is not before `position`.
Index first_from(double position, Index count) {
  return static_cast<Index>(std::clamp<double>(std::ceil(position), 0, count));
}

}  // namespace

Canvas::Canvas(std::int64_t height, std::int64_t width, Color color)
    : Canvas(View(color.data(), DType::uint8, {height, width, 3}, {0, 0, 1})) {}

Canvas::Canvas(const View& image, int channel_axis) {
  if (image.rank() != 2 && image.rank() != 3) {
    fail(ErrorKind::value, "image has shape {}; allowed are (H, W) and (H, W, C)",
         image.shape().str());
  }
  pixels_ = in_eight_bits(copy_to(as_rgb(image, channel_axis), Device::cpu()));
}

void Canvas::blend(std::int64_t x, std::int64_t y, Color color, double coverage) {
  if (x < 0 || y < 0 || x >= width() || y >= height() || !(coverage > 0)) return;
  std::uint8_t* sample = static_cast<std::uint8_t*>(pixels_.data()) + 3 * (y * width() + x);
  for (const std::uint8_t level : color) {
    *sample += std::lrint((level - *sample) * std::min(coverage, 1.0));
    ++sample;
  }
}

void Canvas::line(double x0, double y0, double x1, double y1, const Pen& pen) {
  const double dx = x1 - x0;
  const double dy = y1 - y0;
  const double squared_length = dx * dx + dy * dy;
  const double reach = (pen.width + 1) / 2;
  if (!std::isfinite(squared_length + reach)) return;

  const Index left = first_from(std::min(x0, x1) - reach, width());
  const Index right = first_from(std::max(x0, x1) + reach, width());
  const Index bottom = first_from(std::max(y0, y1) + reach, height());
  for (Index y = first_from(std::min(y0, y1) - reach, height()); y < bottom; ++y) {
    for (Index x = left; x < right; ++x) {
      const double along =
          squared_length > 0 ? ((x - x0) * dx + (y - y0) * dy) / squared_length : 0;
      const double nearest = std::clamp(along, 0.0, 1.0);
      const double across = x - x0 - nearest * dx;
      const double down = y - y0 - nearest * dy;
      blend(x, y, pen.color, reach - std::sqrt(across * across + down * down));
    }
  }
}

}  // namespace abreast::image
