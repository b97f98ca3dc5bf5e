// Parts given by their signed distance, so that they can be drawn exactly at any pose.
#pragma once

#include <cmath>
#include <functional>
#include <numbers>
#include <vector>

#include "abreast/shape.hpp"
#include "support/arrays.hpp"

namespace abreast::testing {

/// Negative inside, in pixels around the template's centre.
using Outline = std::function<double(double x, double y)>;

inline double box(double x, double y, double half_width, double half_height) {
  return std::max(std::abs(x) - half_width, std::abs(y) - half_height);
}

/// An L with a hole, `size` pixels across.
inline Outline bracket(double size) {
  return [unit = size / 2](double x, double y) {
    const double arms = std::min(box(x + 0.6 * unit, y, 0.4 * unit, unit),
                                 box(x, y - 0.65 * unit, unit, 0.35 * unit));
    return std::max(arms, 0.2 * unit - std::hypot(x + 0.6 * unit, y + 0.5 * unit));
  };
}

/// Round but for a notch that the coarse levels do not show.
inline Outline notched_ring(double size) {
  return [radius = size / 2](double x, double y) {
    const double ring = std::abs(std::hypot(x, y) - 0.75 * radius) - 0.25 * radius;
    return std::max(ring, -box(x - radius, y, 4, 2.5));
  };
}

struct Instance {
  double x;
  double y;
  double angle = 0;
  double scale = 1;
};

class Scene {
 public:
  Scene(int width, int height) : width_(width), height_(height), grays_(width * height, 60) {}

  Scene& add(const Outline& outline, const Instance& at, double gray = 190) {
    const double cos = std::cos(at.angle * std::numbers::pi / 180) / at.scale;
    const double sin = std::sin(at.angle * std::numbers::pi / 180) / at.scale;
    for (int index = 0; index < width_ * height_; ++index) {
      const int row = index / width_;
      const double x = index % width_ - at.x;
      const double y = row - at.y;
      const double distance = outline(cos * x - sin * y, sin * x + cos * y) * at.scale;
      if (distance < 4) grays_[index] += (gray - grays_[index]) * std::erfc(distance) / 2;
    }
    return *this;
  }

  Scene& add_clutter(int count, Random& random) {
    for (int i = 0; i < count; ++i) {
      const double half_width = between(random, 1, 20);
      const Instance at{1.0 * between(random, 0, width_), 1.0 * between(random, 0, height_),
                        1.0 * between(random, 0, 180)};
      add([=](double x, double y) { return box(x, y, half_width, 3); }, at,
          between(random, 10, 130));
    }
    return *this;
  }

  Scene& add_noise(int amplitude, Random& random) {
    for (double& gray : grays_) gray += between(random, -amplitude, amplitude);
    return *this;
  }

  Array image(DType dtype = DType::uint8, int channels = 1) const {
    const double gain = dtype == DType::uint8 ? 1 : dtype == DType::uint16 ? 257 : 1 / 255.0;
    std::vector<double> values;
    for (const double gray : grays_) {
      values.insert(values.end(), channels, gain * std::round(std::clamp(gray, 0.0, 255.0)));
    }
    return array_of(
        values, channels == 1 ? Shape{height_, width_} : Shape{height_, width_, channels}, dtype);
  }

 private:
  int width_;
  int height_;
  std::vector<double> grays_;
};

inline Array template_of(const Outline& outline, int side, DType dtype = DType::uint8) {
  return Scene(side, side).add(outline, {(side - 1) / 2.0, (side - 1) / 2.0}).image(dtype);
}

inline bool has(const shape::Matches& matches, const Instance& at, double pixels = 0.1) {
  return std::ranges::any_of(matches, [&](const shape::Match& match) {
    return std::hypot(match.x - at.x, match.y - at.y) < pixels &&
           std::abs(std::remainder(match.angle - at.angle, 360)) < 5 * pixels &&
           std::abs(match.scale - at.scale) < pixels / 10;
  });
}

}  // namespace abreast::testing
