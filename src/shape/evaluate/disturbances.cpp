#include "shape/evaluate/disturbances.hpp"

#include <algorithm>
#include <limits>

#include "abreast/image.hpp"

namespace abreast::shape::evaluation {
namespace {

constexpr double percent = 0.01;

Vector any_direction(Random& random) { return direction(random.uniform(-180, 180)); }

double any_level(const Subject& subject, Random& random) {
  return random.uniform(subject.levels.low, subject.levels.high);
}

/// Paints a pixel whose centre is `depth` inside an outline.
void cover(float& sample, double depth, double level) {
  sample += std::clamp(depth + 0.5, 0.0, 1.0) * (level - sample);
}

void add_noise(Gray& scene, const Subject& subject, double strength, Random random) {
  const float sigma = strength * percent * (subject.levels.high - subject.levels.low);
  for (float& sample : scene.values) sample += sigma * random.nearly_normal();
}

void blur(Gray& scene, const Subject& /*subject*/, double strength, Random /*random*/) {
  const Array& pixels = scene.array();
  image::gaussian(pixels, {.sigma = strength}, {.out = pixels, .device = Device::cpu()});
}

void occlude(Gray& scene, const Subject& subject, double strength, Random random) {
  const Vector outwards = any_direction(random);
  const double level = any_level(subject, random);
  std::vector<double> distances;
  distances.reserve(subject.points.size());
  for (const Vector point : subject.points) distances.push_back(dot(point, outwards));
  std::ranges::sort(distances);
  const double rim = distances[static_cast<Index>(strength * percent * distances.size())];
  for (Index y = 0; y < scene.height; ++y) {
    for (Index x = 0; x < scene.width; ++x) {
      cover(scene(x, y), rim - dot(Vector(x, y), outwards), level);
    }
  }
}

/// All that is within `radius` of a line: a disc, a bar or a scratch.
struct Bar {
  Vector middle;
  Vector axis;
  double half_length;
  double radius;

  /// How far it extends from its middle along a unit vector.
  double reach(Vector along) const { return half_length * std::abs(dot(axis, along)) + radius; }

  void paint(Gray& scene, double level) const {
    const auto pixels = [&](Vector along, Index count) {
      const auto pixel = [&](double at) { return std::clamp<Index>(std::lround(at), 0, count); };
      return std::pair(pixel(dot(middle, along) - reach(along) - 1),
                       pixel(dot(middle, along) + reach(along) + 2));
    };
    const auto [left, right] = pixels({1, 0}, scene.width);
    const auto [top, bottom] = pixels({0, 1}, scene.height);
    for (Index y = top; y < bottom; ++y) {
      for (Index x = left; x < right; ++x) {
        const Vector offset = Vector(x, y) - middle;
        const Vector away =
            offset - std::clamp(dot(offset, axis), -half_length, half_length) * axis;
        if (dot(away, away) < (radius + 1) * (radius + 1)) {
          cover(scene(x, y), radius - length(away), level);
        }
      }
    }
  }
};

/// A convex polygon around some points.
class Fence {
 public:
  explicit Fence(std::span<const Vector> points) {
    for (int degrees = 0; degrees < 360; degrees += 10) {
      Side& side =
          sides_.emplace_back(direction(degrees), -std::numeric_limits<double>::infinity());
      for (const Vector point : points) side.second = std::max(side.second, dot(point, side.first));
    }
  }

  bool keeps_out(const Bar& bar) const {
    constexpr double gap = 3;
    return std::ranges::any_of(sides_, [&](const Side& side) {
      const auto& [normal, distance] = side;
      return dot(bar.middle, normal) - bar.reach(normal) > distance + gap;
    });
  }

 private:
  using Side = std::pair<Vector, double>;
  std::vector<Side> sides_;
};

void add_clutter(Gray& scene, const Subject& subject, double strength, Random random) {
  constexpr int objects_per_scratch = 10;
  constexpr int attempts = 20;
  const Fence fence(subject.points);
  const double side = scene.width;
  for (int object = 1; object <= strength; ++object) {
    const bool is_scratch = object % objects_per_scratch == 0;
    for (int attempt = 0; attempt < attempts; ++attempt) {
      const Bar bar = {
          .middle = {random.uniform(0, side), random.uniform(0, side)},
          .axis = any_direction(random),
          .half_length = side * std::max(0.0, random.uniform(is_scratch ? 0.05 : -0.05, 0.15)),
          .radius = is_scratch ? random.uniform(0.5, 1.2) : 1 + side * random.uniform(0, 0.03)};
      if (!is_scratch && !fence.keeps_out(bar)) continue;
      bar.paint(scene, any_level(subject, random));
      break;
    }
  }
}

/// The light falls off across the scene, and dark tones lose more of their contrast than bright.
void dim(Gray& scene, const Subject& subject, double strength, Random random) {
  const double loss = strength * percent;
  const Vector middle = Vector(scene.width, scene.height) / 2.0;
  const Vector slope = any_direction(random) * (loss / length(middle));
  const auto [black, white] = subject.levels;
  for (Index y = 0; y < scene.height; ++y) {
    for (Index x = 0; x < scene.width; ++x) {
      const double light = (1 - loss) * (1 + dot(Vector(x, y) - middle, slope));
      const double tone = scene(x, y) - black;
      const double response = 1 - loss / 2 * std::clamp(1 - tone / (white - black), 0.0, 1.0);
      scene(x, y) = black + tone * response * light;
    }
  }
}

}  // namespace

const std::array<Disturbance, 5> disturbances = {{
    {Sweep::noise, {2, 5, 10, 25, 50}, add_noise},
    {Sweep::blur, {1, 2, 3, 4, 6}, blur},
    {Sweep::occlusion, {10, 20, 30, 40, 50}, occlude},
    {Sweep::clutter, {25, 50, 100, 200, 400}, add_clutter},
    {Sweep::lighting, {25, 50, 75, 90, 95}, dim},
}};

}  // namespace abreast::shape::evaluation
