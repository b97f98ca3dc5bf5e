#include "shape/edges.hpp"

#include <algorithm>
#include <cmath>

#include "shape/contours.hpp"
#include "shape/histogram.hpp"
#include "shape/spread.hpp"
#include "shape/trained.hpp"

namespace abreast::shape {
namespace {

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
  std::vector<std::pair<float, std::size_t>> kept;
  for (std::size_t i = 0; i < spots.size(); ++i) {
    const float place =
        static_cast<float>(i) / std::min(std::max(least, contrasts[i] / full), 1.0F);
    if (place < count) kept.emplace_back(place, i);
  }
  std::ranges::sort(kept);
  std::vector<Spot> thinned(std::min<Index>(std::ssize(kept), max_points(0)));
  for (std::size_t i = 0; i < thinned.size(); ++i) thinned[i] = spots[kept[i].second];
  spots = std::move(thinned);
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

std::vector<Spot> spots_on(const Survey& survey, const std::vector<Pixel>& pixels) {
  std::vector<Spot> spots;
  // Some will be dropped.
  for (const Index index : spread_order(std::ssize(pixels), max_points(0) * 5 / 4)) {
    spots.push_back({static_cast<float>(pixels[index].x), static_cast<float>(pixels[index].y)});
  }
  survey.locate(spots, 0);
  prefer_clear(survey, spots, 0, 2);
  return spots;
}

/// A speck or a straight line, such as a glint or a label's border, cannot be what the user meant.
bool could_be_the_part(const Survey& survey, const std::vector<Spot>& spots) {
  if (spots.empty()) return false;
  const auto [left, right] = std::ranges::minmax(spots, {}, &Spot::x);
  const auto [top, bottom] = std::ranges::minmax(spots, {}, &Spot::y);
  const Plane<float>& gray = survey.pattern().gray;
  const float extent = std::max(right.x - left.x, bottom.y - top.y);
  return 6 * extent > static_cast<float>(std::max(gray.width, gray.height)) &&
         slide_of(spots).hold > 0.01;
}

FineEdges standing_out(const Survey& survey) {
  Plane<float> ridges = survey.ridges(0);
  const Thresholds thresholds = thresholds_for(survey, ridges);
  if (!(thresholds.usual > 0)) return {};
  std::vector<Pixel> pixels = trace_contours(survey, ridges, thresholds.usual);
  FineEdges edges{spots_on(survey, pixels), thresholds.usual};
  const float lower = std::max(thresholds.above_noise, thresholds.usual / 5);
  if (lower == thresholds.usual || could_be_the_part(survey, edges.spots)) return edges;
  ridges = survey.ridges(0);
  const std::vector<Pixel> more = trace_contours(survey, ridges, lower);
  return 2 * more.size() > 3 * pixels.size() ? FineEdges{spots_on(survey, more), lower} : edges;
}

}  // namespace

Slide slide_of(const std::vector<Spot>& spots) {
  // The mean of the normals at twice their angle points across the most edges.
  double cos2 = 0;
  double sin2 = 0;
  for (const Spot& spot : spots) {
    cos2 += (spot.dx * spot.dx - spot.dy * spot.dy) / static_cast<double>(spots.size());
    sin2 += 2 * spot.dx * spot.dy / static_cast<double>(spots.size());
  }
  const double length = std::sqrt(cos2 * cos2 + sin2 * sin2) + 1e-12;
  return {std::sqrt((1 - cos2 / length) / 2),
          -std::copysign(std::sqrt((1 + cos2 / length) / 2), sin2), (1 - length) / 2};
}

FineEdges fine_edges(const Survey& survey, std::optional<float> threshold) {
  FineEdges edges;
  if (threshold) {
    Plane<float> ridges = survey.ridges(0);
    edges = {spots_on(survey, trace_contours(survey, ridges, *threshold)), *threshold};
  } else {
    edges = standing_out(survey);
  }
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
  double shown = 0;
  for (const Spot& spot : fine) {
    const double x = survey.to_level(survey.to_template(spot.x, 0), level);
    const double y = survey.to_level(survey.to_template(spot.y, 0), level);
    std::optional<Pixel> nearest;
    double least_square = reach * reach;
    float strongest = 0;
    for (auto row = static_cast<int>(y + 1 - reach); row <= y + reach; ++row) {
      for (auto column = static_cast<int>(x + 1 - reach); column <= x + reach; ++column) {
        const double square = (column - x) * (column - x) + (row - y) * (row - y);
        if (square > reach * reach || !ridges.contains(column, row)) continue;
        if (ridges(column, row) < least_share * spot.strength) continue;
        strongest = std::max(strongest, ridges(column, row));
        if (is_taken(column, row) != 0 || square > least_square) continue;
        nearest = {column, row};
        least_square = square;
      }
    }
    if (strongest > 0) ++shown;
    if (strongest > 0) edges.strength += std::min(strongest / spot.strength, 1.0F);
    if (!nearest || std::ssize(edges.spots) == max_points(level)) continue;
    is_taken(nearest->x, nearest->y) = 1;
    edges.spots.push_back({static_cast<float>(nearest->x), static_cast<float>(nearest->y)});
  }
  edges.coverage = shown / static_cast<double>(fine.size());
  edges.strength /= std::max(shown, 1.0);
  survey.locate(edges.spots, level);
  edges.exposed = prefer_clear(survey, edges.spots, level, 1);
  return edges;
}

}  // namespace abreast::shape
