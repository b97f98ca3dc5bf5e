#include "shape/edges.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "abreast/image.hpp"
#include "core/target.hpp"
#include "shape/spread.hpp"
#include "shape/trained.hpp"

namespace abreast::shape {
namespace {

const Launch on_cpu{Device::cpu(), {}};

/// A soft edge shows its whole contrast only at a coarser level.
constexpr int contrast_levels = 3;

struct Pixel {
  int x;
  int y;
};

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

/// Strengths, counted in steps of about 4%.
class Histogram {
 public:
  void add(float strength, double weight) {
    weights_[std::bit_cast<std::uint32_t>(strength) >> dropped_bits] += weight;
  }
  /// The strength with `share` of the weight below it; 0 if there is none.
  float quantile(double share) const {
    double rest = share * std::accumulate(weights_.begin(), weights_.end(), 0.0);
    std::uint32_t bin = 0;
    while (rest > weights_[bin] && bin + 1 < weights_.size()) rest -= weights_[bin++];
    return std::bit_cast<float>(bin << dropped_bits);
  }

 private:
  static constexpr int dropped_bits = 19;
  std::vector<double> weights_ = std::vector<double>(1U << (31 - dropped_bits));
};

/// Well above the noise, and not far below the edges that make the part.
float standing_out(const Survey& survey, const Plane<float>& ridges) {
  const Plane<float>& gray = survey.pattern().gray;
  Histogram twists;
  Histogram on_edges;
  // Odd, so as to meet every phase of a regular pattern.
  const int stride = static_cast<int>(std::ssize(ridges.values) >> 16) | 1;
  for_each_allowed(survey, ridges, -INFINITY, stride, [&](int x, int y) {
    const float strength = ridges(x, y);
    if (strength > 0) on_edges.add(strength, double{strength} * strength);
    const int column = x - survey.pad();
    const int row = y - survey.pad();
    if (column == 0 || row == 0) return;
    // Shading cancels in this difference, and noise does not.
    twists.add(std::abs(gray(column, row) - gray(column - 1, row) - gray(column, row - 1) +
                        gray(column - 1, row - 1)),
               1);
  });
  const float typical = on_edges.quantile(0.5);
  // Noise of deviation 1 has a median twist of 1.35, and gives gradients a deviation of 26.5.
  const float noise = twists.quantile(0.5) / 1.35F * 26.5F;
  return std::clamp<float>(4 * noise, 0.15 * typical, 0.6 * typical);
}

/// Connected edge pixels, each contour in the order of a walk along it. Specks are left out,
/// unless the part is made of them.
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

/// Thins out the edges of low contrast, so that they count for less. They are the ones that differ
/// between parts, and that noise and blur take first.
void thin_by_contrast(const Survey& survey, std::vector<Spot>& spots) {
  constexpr Index plenty = 128;
  std::vector<float> contrasts = survey.contrasts(spots);
  Histogram histogram;
  for (const float contrast : contrasts) histogram.add(contrast, 1);
  const float full = histogram.quantile(0.6);
  const float least = std::max<float>(0.25F, plenty / static_cast<float>(spots.size() + 1));
  const auto count = static_cast<float>(spots.size());
  // The first of a spread order are spread, among any group of points too.
  std::vector<std::pair<float, Spot>> kept;
  for (std::size_t i = 0; i < spots.size(); ++i) {
    const float place =
        static_cast<float>(i) / std::min(std::max(least, contrasts[i] / full), 1.0F);
    if (place < count) kept.emplace_back(place, spots[i]);
  }
  std::ranges::stable_sort(kept, {}, [](const auto& entry) { return entry.first; });
  spots.resize(std::min<Index>(std::ssize(kept), max_points(0)));
  for (std::size_t i = 0; i < spots.size(); ++i) spots[i] = kept[i].second;
}

/// Whether all that is within `reach` pixels of a level's spot is known.
bool is_clear(const Survey& survey, const Spot& spot, int level, double reach) {
  for (int cell = 0; cell < 9; cell += 2) {
    const auto at = [&](float centre, int side) {
      return static_cast<int>(
          std::floor(survey.to_template(centre + (side - 1) * reach, level) + 0.5));
    };
    if (!survey.pattern().is_known(at(spot.x, cell % 3), at(spot.y, cell / 3))) return false;
  }
  return true;
}

/// What is around a part in a scene changes the edges beside it. They are dropped, unless the part
/// is mostly outline. Returns their share of what remains.
double prefer_clear(const Survey& survey, std::vector<Spot>& spots, int level, double reach) {
  const auto is_exposed = [&](const Spot& spot) { return !is_clear(survey, spot, level, reach); };
  const double share = static_cast<double>(std::ranges::count_if(spots, is_exposed)) /
                       static_cast<double>(spots.size() + 1);
  if (share > (level == 0 ? 0.35 : 0.65)) return share;
  std::erase_if(spots, is_exposed);
  return 0;
}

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

FineEdges fine_edges(const Survey& survey, std::optional<float> threshold) {
  Plane<float> ridges = survey.ridges(0);
  FineEdges edges;
  edges.threshold = threshold ? *threshold : standing_out(survey, ridges);
  if (!(edges.threshold > 0)) return edges;
  const std::vector<Pixel> pixels = trace_contours(survey, ridges, edges.threshold);
  // Some will be dropped.
  for (const Index index : spread_order(std::ssize(pixels), max_points(0) * 5 / 4)) {
    edges.spots.push_back(
        {static_cast<float>(pixels[index].x), static_cast<float>(pixels[index].y)});
  }
  survey.locate(edges.spots, 0);
  prefer_clear(survey, edges.spots, 0, 2);
  thin_by_contrast(survey, edges.spots);
  // A large part has so long a lever that its drift does not matter.
  constexpr Index most_pixels_for_drift = 400 * 400;
  if (std::ssize(survey.pattern().gray.values) <= most_pixels_for_drift)
    survey.measure_drift(edges.spots);
  Histogram strengths;
  for (const Spot& spot : edges.spots) strengths.add(std::abs(spot.strength), 1);
  edges.typical_strength = strengths.quantile(0.5);
  return edges;
}

CoarseEdges coarse_edges(const Survey& survey, const std::vector<Spot>& fine, int level) {
  // A step keeps its strength from level to level. A thin line halves it, and drowns in clutter.
  constexpr float least_share = 0.3F;
  constexpr double reach = 1.5;
  const Plane<float> ridges = survey.ridges(level);
  Plane<std::uint8_t> is_taken(ridges.width, ridges.height, 0);
  CoarseEdges edges;
  for (const Spot& spot : fine) {
    const double x = survey.to_level(survey.to_template(spot.x, 0), level);
    const double y = survey.to_level(survey.to_template(spot.y, 0), level);
    std::optional<Pixel> nearest;
    double least_square = reach * reach;
    bool is_shown = false;
    for (auto row = static_cast<int>(y + 1 - reach); row <= y + reach; ++row) {
      for (auto column = static_cast<int>(x + 1 - reach); column <= x + reach; ++column) {
        const double square = (column - x) * (column - x) + (row - y) * (row - y);
        if (square > reach * reach || !ridges.contains(column, row)) continue;
        if (ridges(column, row) < least_share * spot.strength) continue;
        is_shown = true;
        if (is_taken(column, row) != 0 || square > least_square) continue;
        nearest = {column, row};
        least_square = square;
      }
    }
    edges.coverage += (is_shown ? 1.0 : 0.0) / static_cast<double>(fine.size());
    if (!nearest || std::ssize(edges.spots) == max_points(level)) continue;
    is_taken(nearest->x, nearest->y) = 1;
    edges.spots.push_back({static_cast<float>(nearest->x), static_cast<float>(nearest->y)});
  }
  survey.locate(edges.spots, level);
  edges.exposed = prefer_clear(survey, edges.spots, level, 1);
  return edges;
}

}  // namespace abreast::shape
