#include "shape/overlap.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "shape/spread.hpp"
#include "shape/trained.hpp"
#include "shape/transform.hpp"

namespace abreast::shape {
namespace {

double square_distance(Point a, Point b) {
  return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y);
}

/// A model's part, and points that stand for equal shares of it.
struct Body {
  explicit Body(const Trained& model)
      : footprint(model.footprint), centre{(model.width - 1) / 2.0, (model.height - 1) / 2.0} {
    constexpr Index most_samples = 192;
    const Plane<std::uint8_t>& cells = footprint.cells;
    std::vector<int> covered;
    for (int index = 0; index < std::ssize(cells.values); ++index) {
      if (cells.values[index] != 0) covered.push_back(index);
    }
    area = static_cast<double>(covered.size()) * footprint.cell * footprint.cell;
    const auto middle = [&](int cell) { return (cell + 0.5) * footprint.cell - 0.5; };
    for (const Index taken : spread_order(std::ssize(covered), most_samples)) {
      samples.push_back(
          {middle(covered[taken] % cells.width), middle(covered[taken] / cells.width)});
    }
    radius = std::sqrt(square_distance({-1, -1}, centre)) + footprint.cell;
  }

  const Reduced& footprint;
  Point centre;
  double radius = 0;
  double area = 0;
  std::vector<Point> samples;
};

struct Placed {
  Placed(const Match& own_match, const Body& own_body)
      : match(&own_match), body(&own_body), centre(moved_by(match->transform, body->centre)) {}

  double radius() const { return body->radius * match->scale; }
  double area() const { return body->area * match->scale * match->scale; }

  const Match* match;
  const Body* body;
  Point centre;
};

/// Candidates often lead to one pose by different ways.
bool repeats(const Placed& a, const Placed& b) {
  constexpr double apart = 1.5;
  if (a.body != b.body) return false;
  const Point far{2 * a.body->centre.x, 2 * a.body->centre.y};
  return std::ranges::all_of(std::array{Point{}, far}, [&](Point corner) {
    return square_distance(moved_by(a.match->transform, corner),
                           moved_by(b.match->transform, corner)) < apart * apart;
  });
}

bool overlaps(const Placed& small, const Placed& large, double most) {
  const Transform& to = small.match->transform;
  const Transform& from = large.match->transform;
  const Reduced& footprint = large.body->footprint;
  // From the small part's template to the cells of the large one's.
  const double unit = 1 / (large.match->scale * large.match->scale * footprint.cell);
  Transform across{};
  for (int row = 0; row < 2; ++row) {
    for (int column = 0; column < 3; ++column) {
      const auto moved = [&](int axis) {
        return to[axis][column] - (column == 2 ? from[axis][2] : 0);
      };
      across[row][column] = (from[0][row] * moved(0) + from[1][row] * moved(1)) * unit;
    }
    across[row][2] += 0.5 / footprint.cell;
  }
  const auto allowed = static_cast<Index>(most * static_cast<double>(small.body->samples.size()));
  const Index needed_clear = std::ssize(small.body->samples) - allowed;
  Index covered = 0;
  Index clear = 0;
  for (const Point& sample : small.body->samples) {
    const auto [x, y] = moved_by(across, sample);
    const bool is_covered = x >= 0 && y >= 0 && x < footprint.cells.width &&
                            y < footprint.cells.height &&
                            footprint.cells(static_cast<int>(x), static_cast<int>(y)) != 0;
    if (is_covered ? ++covered > allowed : ++clear >= needed_clear) return is_covered;
  }
  return false;
}

bool conflicts(const Placed& a, const Placed& b, double max_overlap) {
  if (square_distance(a.centre, b.centre) > std::pow(a.radius() + b.radius(), 2)) return false;
  if (repeats(a, b)) return true;
  if (max_overlap >= 1) return false;
  return a.area() <= b.area() ? overlaps(a, b, max_overlap) : overlaps(b, a, max_overlap);
}

/// Best first. Of equal scores, as a symmetric part gives, the least turned.
auto order_of(const Match& match) {
  return std::tuple(-match.score, match.model, std::abs(match.angle), match.y, match.x, match.angle,
                    match.scale);
}

}  // namespace

Matches best_apart(Rivals rivals, std::span<const Model> models, const FindOptions& options) {
  if (rivals.size() <= 1) return rivals.empty() ? Matches{} : Matches{rivals[0].match};
  std::ranges::sort(rivals, {}, [](const Rival& rival) {
    return std::pair(-rival.merit, order_of(rival.match));
  });
  std::vector<Body> bodies;
  double span = 1;  // No two matches further apart than this can meet.
  for (const Model& model : models) {
    span =
        std::max(span, 2 * bodies.emplace_back(model.trained()).radius * model.scale_range().high);
  }

  Matches kept;
  std::multimap<std::pair<Index, Index>, Placed> by_square;
  for (const auto& [match, merit] : rivals) {
    const Placed placed(match, bodies[match.model]);
    const auto row = static_cast<Index>(std::floor(placed.centre.y / span));
    const auto column = static_cast<Index>(std::floor(placed.centre.x / span));
    const auto is_blocked_from = [&](Index other_row) {
      return std::any_of(by_square.lower_bound({other_row, column - 1}),
                         by_square.upper_bound({other_row, column + 1}), [&](const auto& other) {
                           return conflicts(placed, other.second, options.max_overlap);
                         });
    };
    if (is_blocked_from(row) || is_blocked_from(row - 1) || is_blocked_from(row + 1)) continue;
    by_square.emplace(std::pair(row, column), placed);
    kept.push_back(match);
  }
  std::ranges::sort(kept, {}, order_of);
  kept.resize(std::min<Index>(std::ssize(kept), options.max_matches.value_or(INT32_MAX)));
  return kept;
}

}  // namespace abreast::shape
