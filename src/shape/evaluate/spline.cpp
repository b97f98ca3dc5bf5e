#include "shape/evaluate/spline.hpp"

#include <array>
#include <utility>

namespace abreast::shape::evaluation {
namespace {

constexpr int taps = 6;

/// Turns samples into coefficients: for each pole of the spline, a recursive filter in each
/// direction.
void prefilter(float* line, Index count, Index stride) {
  for (const double pole : {-0.4305753470999738, -0.04309628820326465}) {
    double state = 0;
    const auto filter = [&](float& value) { value = state = (1 - pole) * value + pole * state; };
    for (Index i = 0; i < count; ++i) filter(line[i * stride]);
    for (Index i = count - 1; i >= 0; --i) filter(line[i * stride]);
  }
}

/// Of the coefficients from 2 before to 3 after a point that is `t` past a pixel.
std::array<float, taps> weights(float t) {
  const auto fifth = [](float x) { return x * x * (x * x) * x; };
  const auto side = [&](float u) {
    const float far = fifth(u);
    const float middle = fifth(u + 1);
    return std::array{far / 120, (middle - 6 * far) / 120,
                      (fifth(u + 2) - 6 * middle + 15 * far) / 120};
  };
  const std::array before = side(1 - t);
  const std::array after = side(t);
  return {before[0], before[1], before[2], after[2], after[1], after[0]};
}

}  // namespace

Spline::Spline(Gray image) : coefficients_(std::move(image)) {
  const Index height = coefficients_.height;
  const Index width = coefficients_.width;
  for (Index y = 0; y < height; ++y) prefilter(&coefficients_(0, y), width, 1);
  for (Index x = 0; x < width; ++x) prefilter(&coefficients_(x, 0), height, width);
}

float Spline::operator()(Vector point) const {
  const double x = point.real();
  const double y = point.imag();
  if (x < 2 || y < 2 || x >= coefficients_.width - 3 || y >= coefficients_.height - 3) return 0;
  const int left = static_cast<int>(x) - 2;
  const int top = static_cast<int>(y) - 2;
  const std::array across = weights(x - 2 - left);
  const std::array down = weights(y - 2 - top);
  float sum = 0;
  for (int j = 0; j < taps; ++j) {
    float row_sum = 0;
    for (int i = 0; i < taps; ++i) row_sum += across[i] * coefficients_(left + i, top + j);
    sum += down[j] * row_sum;
  }
  return sum;
}

}  // namespace abreast::shape::evaluation
