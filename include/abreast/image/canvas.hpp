// Antialiased drawing on the host, for pictures of results.
#pragma once

#include <array>
#include <cstdint>

#include "abreast/core.hpp"

namespace abreast::image {

/// Red, green and blue.
using Color = std::array<std::uint8_t, 3>;

struct Pen {
  Color color = {};
  double width = 1;  ///< In pixels.
};

/// An RGB picture. Pixel centres are at integers, and what falls outside is left out.
class Canvas {
 public:
  Canvas(std::int64_t height, std::int64_t width, Color color);
  /// A copy of one image, from any device and without its alpha. uint16 and float32 are stretched
  /// so that their finite values span 0 to 255.
  explicit Canvas(const View& image, int channel_axis = -1);

  std::int64_t height() const { return pixels_.shape()[0]; }
  std::int64_t width() const { return pixels_.shape()[1]; }
  /// (H, W, 3) uint8. It shows later drawing too.
  const Array& pixels() const { return pixels_; }

  /// Covers a share of one pixel, from 0 to 1.
  void blend(std::int64_t x, std::int64_t y, Color color, double coverage);
  /// Its ends are round, so a line without length is a dot.
  void line(double x0, double y0, double x1, double y1, const Pen& pen);

 private:
  Array pixels_;
};

}  // namespace abreast::image
