// What a model holds.
#pragma once

#include <cmath>
#include <vector>

#include "abreast/shape.hpp"
#include "lanes/turn.hpp"
#include "shape/plane.hpp"
#include "shape/search.hpp"

namespace abreast::shape {

/// The longest side of a template, at its largest scale too.
constexpr int max_template_side = 8192;
constexpr int max_model_levels = 9;
constexpr Range allowed_scales = {0.125, 8};
/// Angles times scales at the top level, each of which is tried at every pixel.
constexpr double max_scanned_poses = 1 << 20;

constexpr double hidden_share = 0.4;
constexpr int max_shades = 1536;
constexpr int max_points(int level) { return level < 3 ? 2048 >> level : 192; }

/// Pixels of the template in one pixel of a level.
inline double pixel_size(int level) { return level < 0 ? 1.0 / (1 << -level) : 1 << level; }

/// Holds the columns of `Points`.
struct PointTable {
  PointTable() = default;
  PointTable(std::size_t points, int columns)
      : count(static_cast<int>(points)), values(round_up(points, Points::multiple) * columns) {}

  Points points() const { return {values.data(), count}; }
  void set(Points::Column column, std::size_t index, double value) {
    values[column * points().padded() + index] = static_cast<float>(value);
  }
  /// The distance of the furthest point from the pivot.
  float radius() const;

  int count = 0;
  std::vector<float> values;
};

/// How far a point lies in a direction.
inline float depth_of(const Points& points, int index, Turn way) {
  return points[Points::x][index] * way.cos + points[Points::y][index] * way.sin;
}

/// The depth that `share` of the first `count` points stay within.
float depth_of_share(const Points& points, int count, Turn way, double share);

struct Level : PointTable {
  using PointTable::PointTable;

  /// The score of the template itself when it is as far off as the search's grid may leave it.
  float retention = 1;
  /// With `hidden_share` of the finest points hidden from the worst side, how many of this level's
  /// are left for each of those that is.
  float evenness = 1;
};

enum class Roundness : std::uint8_t {
  none,
  coarse,  ///< The top level cannot tell the angle, so each one that it tries is followed by
           ///< itself.
  full     ///< Nothing can, so one angle stands for all.
};

struct Trained {
  int width = 0;
  int height = 0;
  Range angles;  ///< Degrees, with `low <= high <= low + 360`.
  Range scales;
  Polarity polarity = Polarity::same;
  Point origin;
  Point pivot;  ///< What the search turns the part about.
  double contrast = 0;
  double min_contrast = 0;
  bool is_min_contrast_given = false;
  double brightest = 0;  ///< The template's largest magnitude.
  double angle_step = 0;
  double scale_step = 0;
  Roundness roundness = Roundness::none;
  std::vector<Level> levels;
  PointTable shades;
  Reduced footprint;  ///< 1 on the part.
  Reduced picture;

  /// The values of each level and then of the shades, so that a GPU needs one table. Not saved.
  std::vector<float> all_points;

  void gather_points();
  /// Where a level starts in `all_points`. The shades follow the last.
  std::size_t start_of(int level) const;
  bool is_axial() const { return polarity == Polarity::any; }
};

Trained train(const View& image, const ModelOptions& options, Stream stream);

/// Throws unless the ranges, steps and contrasts are ones that a search can work with.
void check_settings(const Trained& model);

}  // namespace abreast::shape
