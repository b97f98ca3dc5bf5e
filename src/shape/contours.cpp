#include "shape/contours.hpp"

#include <algorithm>
#include <cmath>

#include "shape/histogram.hpp"

namespace abreast::shape {
namespace {

/// Calls `visit(x, y)` for the pixels of level 0 that may hold an edge and whose entry in `ridges`
/// is at least `least`, on every `stride`-th row.
void for_each_allowed(const Survey& survey, const Plane<float>& ridges, float least, int stride,
                      const auto& visit) {
  const Pattern& pattern = survey.pattern();
  const int pad = survey.pad();
  for (int y = 0; y < pattern.gray.height; y += stride) {
    const float* begin = &ridges(pad, y + pad);
    const float* end = begin + pattern.gray.width;
    for (const float* at = begin; at != end; ++at) {
      if (*at < least) continue;
      const auto x = static_cast<int>(at - begin);
      if (pattern.allows(x, y)) visit(x + pad, y + pad);
    }
  }
}

/// The deviation that the template's noise gives a gradient.
float noise_of(const Survey& survey, const Plane<float>& ridges, int stride) {
  const Plane<float>& gray = survey.pattern().gray;
  Histogram twists;
  for_each_allowed(survey, ridges, -INFINITY, stride, [&](int padded_x, int padded_y) {
    const int x = padded_x - survey.pad();
    const int y = padded_y - survey.pad();
    // Shading cancels in this difference, and noise does not.
    if (x > 0 && y > 0)
      twists.add(gray(x, y) - gray(x - 1, y) - gray(x, y - 1) + gray(x - 1, y - 1), 1);
  });
  // Noise of deviation 1 has a median twist of 1.35, and gives gradients a deviation of 26.5.
  const float noise = twists.quantile(0.5) / 1.35F * 26.5F;
  return std::isfinite(noise) ? noise : 0;
}

}  // namespace

Thresholds thresholds_for(const Survey& survey, const Plane<float>& ridges) {
  // Odd, so as to meet every phase of a regular pattern.
  const int stride = static_cast<int>(std::ssize(ridges.values) >> 16) | 1;
  const float noise = noise_of(survey, ridges, stride);
  Histogram all_ridges;
  Histogram clear_ridges;
  Index clear_count = 0;
  for_each_allowed(survey, ridges, 0, stride, [&](int x, int y) {
    const float strength = ridges(x, y);
    all_ridges.add(strength, double{strength} * strength);
    if (strength <= 4 * noise) return;
    clear_ridges.add(strength, double{strength} * strength);
    clear_count += stride;
  });
  // Noise alone passes four deviations at one pixel in 3000. If hardly more do, what looks like
  // noise is the part's texture.
  if (clear_count < std::ssize(survey.pattern().gray.values) / 1000 + 8) {
    const float least = 0.6F * all_ridges.quantile(0.5);
    return {least, least};
  }
  const float typical = clear_ridges.quantile(0.5);
  const float above_noise = std::clamp(0.6F * typical, 3.25F * noise, 4 * noise);
  return {above_noise, std::max(above_noise, 0.15F * typical)};
}

std::vector<Pixel> trace_contours(const Survey& survey, Plane<float>& ridges, float threshold) {
  const Pattern& pattern = survey.pattern();
  double evidence = 0;
  const auto take = [&](int x, int y) {
    if (!(ridges(x, y) >= threshold && pattern.allows(x - survey.pad(), y - survey.pad()))) {
      return false;
    }
    evidence += std::min<double>(ridges(x, y) / threshold, 3);
    ridges(x, y) = 0;
    return true;
  };
  const int shortest = std::clamp<int>((pattern.gray.width + pattern.gray.height) / 40, 3, 12);
  std::vector<Pixel> long_ones, specks, open;
  for_each_allowed(survey, ridges, threshold, 1, [&](int x, int y) {
    evidence = 0;
    if (!take(x, y)) return;
    const auto begin = std::ssize(long_ones);
    for (open = {{x, y}}; !open.empty();) {
      const Pixel pixel = long_ones.emplace_back(open.back());
      open.pop_back();
      for (int cell = 0; cell < 9; ++cell) {
        const Pixel next{pixel.x + cell % 3 - 1, pixel.y + cell / 3 - 1};
        if (take(next.x, next.y)) open.push_back(next);
      }
    }
    if (evidence >= 3 * shortest) return;
    specks.insert(specks.end(), long_ones.begin() + begin, long_ones.end());
    long_ones.resize(begin);
  });
  if (long_ones.size() < specks.size() / 2) {
    long_ones.insert(long_ones.end(), specks.begin(), specks.end());
  }
  return long_ones;
}

}  // namespace abreast::shape
