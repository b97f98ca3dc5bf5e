// What the kernels know of one search: one model, at up to an octave of scales, in one pyramid.
//
// The scan scores every pose at the top level. Tracking follows each peak down the levels, and
// refines it at the last. Lengths are pixels of a level, and angles are turns.
#pragma once

#include <compare>
#include <cstdint>

#include "shape/field.hpp"
#include "shape/pyramid.hpp"

namespace abreast::shape {

/// Edge points around the pivot, in an order in which any first few are spread over the part.
/// The columns are padded with points that have no direction and no weight.
struct Points {
  static constexpr int multiple = 16;
  enum Column : std::uint8_t {
    x,
    y,
    dx,  ///< The unit normal.
    dy,
    weight,  ///< In least squares, up to 1.
    /// How far the edge moves along its normal, per square pixel of further blur.
    drift,
    edge_columns,
    // Samples of grey values have these in place of a normal, and no more.
    value = dx,  ///< With a mean of 0 and a variance of 1.
    share = dy,  ///< The weight in those, up to 1.
    shade_columns = weight
  };

  const float* values;
  int count;

  ABREAST_PORTABLE int padded() const { return round_up(count, multiple); }
  ABREAST_PORTABLE const float* operator[](Column column) const {
    return values + column * padded();
  }
};

constexpr float max_shade = 8;

/// Evenly spaced angles or scales.
struct Steps {
  float origin;
  float step;
  int low;  ///< The indices that are in range.
  int high;

  ABREAST_PORTABLE float operator[](int index) const {
    return origin + static_cast<float>(index) * step;
  }
  ABREAST_PORTABLE int count() const { return high - low + 1; }
};

/// A pixel for the pivot, and indices of steps.
struct Candidate {
  int y;
  int x;
  int angle;
  int scale;

  friend auto operator<=>(const Candidate&, const Candidate&) = default;
};

/// Where the pivot lands, as a pixel and a fraction so that precision does not fall with distance.
struct Pose {
  int column;
  int row;
  float x;
  float y;
  float angle;
  float scale;
};

struct Found {
  Pose pose;
  float score;
  /// The share of the points that lie on an edge, less for each the further off it is. Directions
  /// alone hardly notice a pixel's difference, as between the ends of a nearly symmetric part.
  float fit;
};

/// Counts of one search, on its device.
struct Tally {
  unsigned candidates;  ///< Those beyond the capacity too.
  unsigned found;
  // For a GPU's blocks: what they have taken of the candidates, passed on, and taken of those.
  unsigned taken;
  unsigned survivors;
  unsigned refined;
};

struct Lists {
  /// So many come back from a GPU with the tally, which spares most calls a second wait.
  static constexpr int early_results = 512;

  Tally* tally;
  Candidate* candidates;
  Candidate* survivors;
  Found* found;
  unsigned capacity;
};

/// Pixels [left, right) of rows [top, bottom).
struct Area {
  int left;
  int top;
  int right;
  int bottom;

  ABREAST_PORTABLE int width() const { return right - left; }
  ABREAST_PORTABLE int height() const { return bottom - top; }
};

/// The sum of so many products still fits 32 bits.
constexpr int max_tracked_points = 992;

struct Stage {
  Field field;
  Points points;
  Steps angles;
  Steps scales;
  int used;         ///< How many points score a pose.
  float threshold;  ///< The least score that goes on.
  int sweep;        ///< For a round part, the angles on each side that one at the top stands for.
};

/// The scan compares directions by table: a row for the model's, and a byte for the scene's.
struct Responses {
  static constexpr int scene_directions = 15;
  static constexpr int model_directions = 120;
  /// A response is this times one plus the cosine.
  static constexpr int unit = 7;
  static constexpr int max_points = 64;
  /// Both ends of the half turn have a row. The last row and column are for no direction.
  static constexpr int rows = model_directions + 2;
  static constexpr int columns = scene_directions + 1;
};

struct ScanPlan {
  Stage stage;
  Area area;             ///< Of the pivot.
  int reach;             ///< No point is further from it along x or y.
  bool wraps;            ///< The last angle is next to the first.
  bool compares_angles;  ///< Otherwise each angle has peaks of its own.
  float lead;  ///< By how much a neighbour at another angle must score more to rule a pose out.
  bool may_invert;
  float min_strength;
  const std::uint8_t* responses;
  Lists lists;

  static constexpr double cpu_ns_per_response = 0.01;
  double poses() const {
    return 1.0 * area.width() * area.height() * stage.angles.count() * stage.scales.count();
  }
  double responses_read() const { return poses() * stage.used; }
};

struct Limits {
  float low;
  float high;
};

struct TrackPlan {
  int count;
  Stage stages[max_levels];  ///< Coarse to fine.
  bool starts_at_top;        ///< The first stage is the scan's level, and not the one below.
  bool may_invert;
  float min_strength;
  float min_score;
  float hopeful_score;  ///< The least that refining may raise to `min_score`.
  float radius;         ///< Of the last stage's points.
  /// Samples of the template's grey values, if the last stage is at its resolution.
  Points shades;
  float shade_radius;
  Raster image;  ///< Of the last stage.
  Limits angles;
  Limits scales;
  Lists lists;
};

}  // namespace abreast::shape
