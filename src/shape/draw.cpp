// Pictures of models and of matches.
#include <algorithm>
#include <cmath>
#include <limits>

#include "abreast/image/canvas.hpp"
#include "abreast/shape.hpp"
#include "core/fail.hpp"
#include "shape/transform.hpp"

namespace abreast::shape {
namespace {

using image::Canvas;
using image::Color;
using image::Pen;

/// Each stands out from black, grey and white, and from its neighbours in the list.
constexpr std::array<Color, 6> palette = {
    {{0, 210, 70}, {255, 50, 160}, {0, 165, 255}, {255, 150, 0}, {170, 90, 255}, {255, 55, 40}}};

/// The median distance from a point to its nearest neighbour, from a sample of the points.
double spacing_of(std::span<const Edge> edges) {
  constexpr std::size_t samples = 64;
  if (edges.size() < 2) return 1;
  std::vector<float> squares;
  for (std::size_t i = 0; i < edges.size(); i += 1 + edges.size() / samples) {
    float& nearest = squares.emplace_back(std::numeric_limits<float>::max());
    for (const Edge& other : edges) {
      const float dx = other.x - edges[i].x;
      const float dy = other.y - edges[i].y;
      if (&other != &edges[i]) nearest = std::min(nearest, dx * dx + dy * dy);
    }
  }
  std::ranges::sort(squares);
  return std::sqrt(squares[squares.size() / 2]);
}

/// What is drawn for a model, at any pose.
class Outline {
 public:
  Outline(const Model& model, int level)
      : edges_(model.edges(level)),
        spacing_(spacing_of(edges_)),
        origin_(model.origin()),
        size_(std::sqrt(static_cast<double>(model.width() * model.height()))) {}

  void draw(Canvas& canvas, const Match& match, Color edge_color, Color origin_color) const {
    // Wide enough to see when the whole picture fits a screen, but not so as to hide a small part.
    const double longer_side = std::max(canvas.width(), canvas.height());
    const double width = std::max(1.4, std::min(longer_side / 700, size_ * match.scale / 50));
    draw_edges(canvas, match, {edge_color, width});
    draw_origin(canvas, match, {Color{0, 0, 0}, width + 1.2});
    draw_origin(canvas, match, {origin_color, width + 0.2});
  }

 private:
  /// `from` and `to` are in the template.
  static void stroke(Canvas& canvas, const Match& match, Point from, Point to, const Pen& pen) {
    const Point start = moved_by(match.transform, from);
    const Point end = moved_by(match.transform, to);
    canvas.line(start.x, start.y, end.x, end.y, pen);
  }

  /// Strokes that reach the next point, so that sparse points read as a contour.
  void draw_edges(Canvas& canvas, const Match& match, const Pen& pen) const {
    const double reach = 0.7 * spacing_;
    for (const Edge& edge : edges_) {
      stroke(canvas, match, {edge.x - reach * edge.dy, edge.y + reach * edge.dx},
             {edge.x + reach * edge.dy, edge.y - reach * edge.dx}, pen);
    }
  }

  /// A cross, with an arrow along the template's x axis.
  void draw_origin(Canvas& canvas, const Match& match, const Pen& pen) const {
    const double arm = std::max(size_ / 20, 2.5 / match.scale);
    const auto at = [&](double x, double y) {
      return Point{origin_.x + x * arm, origin_.y + y * arm};
    };
    stroke(canvas, match, at(0, -1), at(0, 1), pen);
    for (const Point tail : {at(-1, 0), at(2.7, -0.5), at(2.7, 0.5)}) {
      stroke(canvas, match, tail, at(3.5, 0), pen);
    }
  }

  std::vector<Edge> edges_;
  double spacing_;
  Point origin_;
  double size_;
};

}  // namespace

Array Model::draw(int level) const {
  const Outline outline(*this, level);
  Canvas canvas(picture());
  outline.draw(canvas, {.transform = {{{1, 0, 0}, {0, 1, 0}}}}, palette[0], palette[3]);
  return canvas.pixels();
}

Array draw_matches(std::span<const Model> models, const View& scene, std::span<const Match> matches,
                   int channel_axis) {
  Canvas canvas = named("shape.draw_matches", [&] { return Canvas(scene, channel_axis); });
  std::vector<Outline> outlines;
  for (const Model& model : models) outlines.emplace_back(model, 0);
  // The best match comes last, and so lies on top.
  for (std::size_t index = matches.size(); index-- > 0;) {
    const Match& match = matches[index];
    if (match.model < 0 || match.model >= std::ssize(models)) {
      fail(ErrorKind::value,
           "shape.draw_matches: match {} is of model {}, but {} model(s) were given; pass those of "
           "the search",
           index, match.model, models.size());
    }
    const Color color = palette[(models.size() > 1 ? match.model : index) % palette.size()];
    outlines[match.model].draw(canvas, match, color, color);
  }
  return canvas.pixels();
}

}  // namespace abreast::shape
