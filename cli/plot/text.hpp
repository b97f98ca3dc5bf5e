#pragma once

#include <string_view>

#include "abreast/image/canvas.hpp"

namespace abreast::cli {

struct TextStyle {
  image::Color color = {};
  double size = 14;   ///< The height of a line, in pixels.
  double anchor = 0;  ///< Which point of the text is at x: 0 its start, 0.5 its middle, 1 its end.
};

/// Draws one line of UTF-8, centred on `y`, and returns its width.
double draw_text(image::Canvas& canvas, double x, double y, std::string_view text,
                 const TextStyle& style);

}  // namespace abreast::cli
