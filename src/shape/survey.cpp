#include "shape/survey.hpp"

#include <algorithm>

#include "abreast/image.hpp"
#include "core/target.hpp"
#include "shape/trained.hpp"

namespace abreast::shape {
namespace {

const Launch on_cpu{Device::cpu(), {}};

/// A soft edge shows its whole contrast only at a coarser level.
constexpr int contrast_levels = 3;

}  // namespace

Survey::Survey(const Pattern& pattern, int levels, bool is_axial)
    : pattern_(pattern), pad_(std::max(1 << (levels - 1), 4)), image_(pattern.extended(pad_)) {
  levels = std::max(levels, contrast_levels);
  plain_.emplace(image_.array(), levels, false, on_cpu);
  if (is_axial) axial_.emplace(image_.array(), levels, true, on_cpu);
}

double Survey::to_level(double coordinate, int level) const {
  return (coordinate + pad_ + 0.5) / pixel_size(level) - 0.5;
}

double Survey::to_template(double coordinate, int level) const {
  return (coordinate + 0.5) * pixel_size(level) - 0.5 - pad_;
}

Plane<float> Survey::ridges(int level) const {
  const Field& plain = (*plain_)[level];
  auto strengths = Plane<float>::undefined(plain.pitch, plain.height);
  dispatch_to_cpu(RidgePlan{plain, strengths.values.data()}, on_cpu);
  for (int y = 0; y < plain.height; ++y) {
    std::fill_n(&strengths(plain.width, y), plain.pitch - plain.width, 0.0F);
  }
  return strengths;
}

void Survey::locate(std::vector<Spot>& spots, int level) const {
  dispatch_to_cpu(LocatePlan{(*plain_)[level], field(level), spots}, on_cpu);
  std::erase_if(spots, [](const Spot& spot) { return !(spot.sharpness > 0); });
}

void Survey::measure_drift(std::vector<Spot>& spots) const {
  constexpr double sigma = 0.65;
  const Array blurred =
      image::gaussian(image_.array(), {.sigma = sigma}, {.device = Device::cpu()});
  const Pyramid plain(blurred, 1, false, on_cpu);
  std::optional<Pyramid> axial;
  if (axial_) axial.emplace(blurred, 1, true, on_cpu);
  std::vector<Spot> moved = spots;
  dispatch_to_cpu(LocatePlan{plain[0], axial ? (*axial)[0] : plain[0], moved}, on_cpu);
  for (std::size_t i = 0; i < spots.size(); ++i) {
    Spot& spot = spots[i];
    const float distance = (moved[i].x - spot.x) * spot.dx + (moved[i].y - spot.y) * spot.dy;
    spot.drift = std::clamp<float>(distance / (sigma * sigma), -1, 1);
  }
}

std::vector<float> Survey::contrasts(const std::vector<Spot>& spots) const {
  std::vector<float> greatest(spots.size());
  for (int level = 0; level < contrast_levels; ++level) {
    std::vector<Spot> there = spots;
    for (Spot& spot : there) {
      spot.x = static_cast<float>(to_level(to_template(spot.x, 0), level));
      spot.y = static_cast<float>(to_level(to_template(spot.y, 0), level));
    }
    dispatch_to_cpu(StrengthPlan{(*plain_)[level], there}, on_cpu);
    for (std::size_t i = 0; i < spots.size(); ++i) {
      greatest[i] = std::max(greatest[i], there[i].strength);
    }
  }
  return greatest;
}

}  // namespace abreast::shape
