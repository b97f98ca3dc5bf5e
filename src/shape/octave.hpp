// The plans for one model at up to an octave of its scales.
//
// Edges look alike only at like sizes. So a part near twice its size is matched one level further
// up the scene's pyramid, and a part near half its size ends at the model's second level.
#pragma once

#include <vector>

#include "shape/overlap.hpp"
#include "shape/trained.hpp"

namespace abreast::shape {

/// Pixels [left, right) of rows [top, bottom) of a scene, at full resolution.
struct Box {
  Index left;
  Index top;
  Index right;
  Index bottom;

  bool is_empty() const { return right <= left || bottom <= top; }
};

Box intersection(const Box& a, const Box& b);

class Octave {
 public:
  /// Adds those that cover the model's scales.
  static void add_all(std::vector<Octave>& octaves, const Trained& model, int model_index,
                      double min_score);

  const Trained& model() const { return *model_; }
  /// The scene's level that is scanned.
  int top_level() const { return top_ + shift_; }
  /// Where the pivot of a match may be.
  Box pivots(const Box& scene, const std::optional<Region>& region) const;
  /// How far from those pivots the search may read.
  Index reach() const;
  /// For the costs of devices.
  double responses_per_pixel() const;

  /// `pyramid` is of `crop`, whose corner is a multiple of the top level's pixel. `points` is the
  /// device's copy of `Trained::all_points`. The plans still
  /// need their lists and responses.
  ScanPlan scan_plan(const Pyramid& pyramid, const float* points, double full_scale,
                     const Box& pivots, const Box& crop) const;
  TrackPlan track_plan(const Pyramid& pyramid, const float* points, double full_scale) const;
  Rival rival_of(const Found& found, const Box& crop) const;

 private:
  Octave(const Trained& model, int model_index, int shift, Range scales, double min_score);
  Stage stage(int level, const Pyramid& pyramid, const float* points) const;
  bool keeps_angles_apart() const;
  float min_strength(double full_scale) const;

  const Trained* model_;
  int model_index_;
  int shift_;  ///< The scene's level minus the model's.
  int last_;   ///< The model's levels in use.
  int top_;
  double min_score_;
  Steps angles_;  ///< At the top.
  Steps scales_;  ///< Divided by 2^shift.
  Range own_angles_;
  Range own_scales_;
  float top_radius_;
  float last_radius_;
  float shade_radius_;
};

}  // namespace abreast::shape
