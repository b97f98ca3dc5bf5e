#include "shape/pivot.hpp"

#include <algorithm>
#include <cmath>

namespace abreast::shape {

Point pivot_of(const std::vector<Edge>& edges) {
  const auto count = static_cast<double>(edges.size());
  Point centroid;
  for (const Edge& edge : edges)
    centroid = {centroid.x + edge.x / count, centroid.y + edge.y / count};
  const auto lever = [](const Edge& edge, Point centre) {
    return edge.dx * (edge.y - centre.y) - edge.dy * (edge.x - centre.x);
  };
  double spread = 0;
  for (const Edge& edge : edges) {
    spread += (std::pow(edge.x - centroid.x, 2) + std::pow(edge.y - centroid.y, 2)) / count;
  }
  const double radius = std::sqrt(spread);

  Point centre = centroid;
  for (const double tolerance : {radius, radius / 4, radius / 16, radius / 32}) {
    double xx = 1, xy = 0, yy = 1, x = 0, y = 0;
    for (const Edge& edge : edges) {
      const double weight = 1 / (1 + std::pow(lever(edge, centre) / tolerance, 2));
      xx += weight * edge.dy * edge.dy;
      xy -= weight * edge.dx * edge.dy;
      yy += weight * edge.dx * edge.dx;
      x -= weight * edge.dy * lever(edge, centre);
      y += weight * edge.dx * lever(edge, centre);
    }
    const double determinant = xx * yy - xy * xy;
    centre = {centre.x + (yy * x - xy * y) / determinant,
              centre.y + (xx * y - xy * x) / determinant};
  }
  const auto around = std::ranges::count_if(
      edges, [&](const Edge& edge) { return std::abs(lever(edge, centre)) < radius / 5; });
  const bool is_near =
      std::pow(centre.x - centroid.x, 2) + std::pow(centre.y - centroid.y, 2) < spread;
  return is_near && static_cast<double>(around) > 0.7 * count ? centre : centroid;
}

}  // namespace abreast::shape
