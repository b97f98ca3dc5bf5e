// Draws two L-shaped parts, and finds them.
#include <cmath>
#include <cstdio>
#include <numbers>

#include <abreast/image/canvas.hpp>
#include <abreast/shape.hpp>

namespace {

void draw_part(abreast::image::Canvas& canvas, double x, double y, double degrees) {
  const abreast::image::Pen pen = {.color = {220, 220, 220}, .width = 12};
  const double c = std::cos(degrees * std::numbers::pi / 180);
  const double s = std::sin(degrees * std::numbers::pi / 180);
  canvas.line(x, y, x + 40 * c, y - 40 * s, pen);
  canvas.line(x, y, x - 25 * s, y - 25 * c, pen);
}

}  // namespace

int main() {
  abreast::image::Canvas part(64, 80, {30, 30, 30});
  draw_part(part, 20, 44, 0);
  abreast::image::Canvas scene(160, 240, {60, 60, 60});
  draw_part(scene, 60, 70, -30);
  draw_part(scene, 180, 90, 90);

  // The origin is the corner of the L. A camera's buffer would be View(pixels, {height, width}).
  const abreast::shape::Model model(part.pixels(), {.origin = abreast::shape::Point{20, 44}});
  for (const abreast::shape::Match& match : model.find(scene.pixels(), {.min_score = 0.8})) {
    std::printf("at (%.1f, %.1f), turned %.0f\n", match.x, match.y, match.angle);
  }
}
