#include "shape/evaluate/part.hpp"

#include <algorithm>

#include "core/threads.hpp"
#include "shape/reduced.hpp"

namespace abreast::shape::evaluation {
namespace {

float quantile(std::vector<float> values, double share) {
  const auto chosen = values.begin() + std::lround(share * (std::ssize(values) - 1));
  std::ranges::nth_element(values, chosen);
  return *chosen;
}

/// Without the few extremes that a hot pixel gives, unless those are all the contrast there is.
Range levels_of(const Gray& gray) {
  const std::vector<float> values(gray.values.begin(), gray.values.end());
  const Range most = {quantile(values, 0.001), quantile(values, 0.999)};
  return most.low < most.high ? most : Range{quantile(values, 0), quantile(values, 1)};
}

/// `gray` less `background`, with a margin in which that falls smoothly to 0.
Gray faded_out(const Gray& gray, float background, Index margin) {
  // The fade keeps clear of what an edge on the border sees, and of the spline's own border.
  constexpr float clearance = 4;
  const auto weight = [&](Index outside) {
    const float t = std::clamp((outside - clearance) / (margin - 2 * clearance), 0.0F, 1.0F);
    return 1 - t * t * (3 - 2 * t);
  };
  Gray faded(gray.width + 2 * margin, gray.height + 2 * margin);
  for (Index y = -margin; y < gray.height + margin; ++y) {
    const Index row = std::clamp<Index>(y, 0, gray.height - 1);
    for (Index x = -margin; x < gray.width + margin; ++x) {
      const Index column = std::clamp<Index>(x, 0, gray.width - 1);
      faded(x + margin, y + margin) = (gray(column, row) - background) * weight(std::abs(y - row)) *
                                      weight(std::abs(x - column));
    }
  }
  return faded;
}

/// Where to sample within a scene's pixel. A smaller part needs the averaging that the camera's
/// pixels would add to that of the template's own.
std::vector<Vector> sample_offsets(double scale) {
  const int count = static_cast<int>(std::ceil(1 / scale));
  const double spread = std::sqrt(std::max(1 - scale * scale, 0.0));
  std::vector<Vector> offsets;
  for (int j = 0; j < count; ++j) {
    for (int i = 0; i < count; ++i) {
      offsets.push_back(spread * Vector((i + 0.5) / count - 0.5, (j + 0.5) / count - 0.5));
    }
  }
  return offsets;
}

}  // namespace

Part::Part(const Gray& gray, const Model& model)
    : levels_(levels_of(gray)),
      background_(background_of(gray)),
      margin_(24 + std::max(gray.height, gray.width) / 8),
      above_background_(faded_out(gray, background_, margin_)) {
  for (const Edge& edge : model.edges()) points_.emplace_back(edge.x, edge.y);
}

Gray Part::render(const Placement& placement, Index side) const {
  constexpr double sample_ns = 30;
  const Placement to_template = placement.undone();
  const Vector corner(margin_, margin_);
  const std::vector<Vector> offsets = sample_offsets(placement.scale());
  Gray scene(side, side);
  run_tasks(side, threads_for(sample_ns * side * side), [&](Index y) {
    for (Index x = 0; x < side; ++x) {
      float sum = 0;
      for (const Vector offset : offsets) {
        sum += above_background_(to_template(Vector(x, y) + offset) + corner);
      }
      scene(x, y) = background_ + sum / offsets.size();
    }
  });
  return scene;
}

}  // namespace abreast::shape::evaluation
