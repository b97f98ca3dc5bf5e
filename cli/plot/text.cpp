#include "cli/plot/text.hpp"

#include <bit>
#include <cmath>
#include <string>
#include <vector>

#define STBTT_STATIC
#define STB_TRUETYPE_IMPLEMENTATION
#include <stb_truetype.h>

// The font is part of the program, which so needs none where it runs.
asm(".pushsection .rodata\n"
    "abreast_font: .incbin \"" ABREAST_FONT
    "\"\n"
    ".popsection");
extern "C" [[gnu::visibility("hidden")]] const unsigned char abreast_font[];

namespace abreast::cli {
namespace {

const stbtt_fontinfo& font() {
  static const stbtt_fontinfo loaded = [] {
    stbtt_fontinfo info = {};
    stbtt_InitFont(&info, abreast_font, 0);
    return info;
  }();
  return loaded;
}

/// Bytes that are not UTF-8 give wrong letters, and do no harm.
std::vector<int> code_points(std::string_view text) {
  std::vector<int> points;
  for (const unsigned char byte : text) {
    const int ones = std::countl_one(byte);
    const int bits = byte & 0x7F >> ones;
    const bool continues = ones == 1 && !points.empty() && points.back() < 0x10000;
    continues ? points.back() = points.back() << 6 | bits : points.emplace_back(bits);
  }
  return points;
}

int advance_of(int letter) {
  int advance = 0;
  stbtt_GetCodepointHMetrics(&font(), letter, &advance, nullptr);
  return advance;
}

void draw_letter(image::Canvas& canvas, double x, std::int64_t baseline, int letter, float scale,
                 image::Color color) {
  const auto column = static_cast<std::int64_t>(std::floor(x));
  int width = 0;
  int height = 0;
  int left = 0;
  int top = 0;
  unsigned char* coverage = stbtt_GetCodepointBitmapSubpixel(&font(), scale, scale, x - column, 0,
                                                             letter, &width, &height, &left, &top);
  for (int i = 0; coverage != nullptr && i < width * height; ++i) {
    canvas.blend(column + left + i % width, baseline + top + i / width, color, coverage[i] / 255.0);
  }
  stbtt_FreeBitmap(coverage, nullptr);
}

}  // namespace

double draw_text(image::Canvas& canvas, double x, double y, std::string_view text,
                 const TextStyle& style) {
  const std::vector<int> letters = code_points(text);
  const float scale = stbtt_ScaleForPixelHeight(&font(), style.size);
  double width = 0;
  for (const int letter : letters) width += advance_of(letter) * scale;
  x -= style.anchor * width;
  for (const int letter : letters) {
    draw_letter(canvas, x, std::lround(y + style.size / 3), letter, scale, style.color);
    x += advance_of(letter) * scale;
  }
  return width;
}

}  // namespace abreast::cli
