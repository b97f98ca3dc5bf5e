#include "shape/octave.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "lanes/turn.hpp"
#include "shape/transform.hpp"

namespace abreast::shape {
namespace {

/// The fewest steps of at most `step` whose cells cover `range`.
Steps centred_steps(Range range, double step) {
  const double span = range.high - range.low;
  const int count = std::max(static_cast<int>(std::ceil(span / step)), 1);
  if (count > 1) step = span / count;
  return {static_cast<float>((range.low + range.high - (count - 1) * step) / 2),
          static_cast<float>(step), 0, count - 1};
}

/// The steps `down` levels below those of `top`.
Steps finer_steps(const Steps& top, int down, Range range) {
  const double step = top.step / pixel_size(down);
  // Rounding must not lose the steps that the top level has.
  return {
      top.origin, static_cast<float>(step),
      std::min(static_cast<int>(std::ceil((range.low - top.origin) / step)), 0),
      std::max(static_cast<int>(std::floor((range.high - top.origin) / step)), top.high << down)};
}

/// How much of the part the least score lets be hidden: from 0, to 1 for half of it.
double cover_for(double min_score) { return std::min(2 * (1 - min_score), 1.0); }

/// Half of a small top level is too little to go by. Where the one below is cheap, it takes over.
int top_for(const Trained& model, double min_score) {
  const int top = static_cast<int>(model.levels.size()) - 1;
  const bool is_small = model.levels[top].count < 2 * Responses::max_points;
  return top >= 3 && is_small && cover_for(min_score) > 0.75 ? top - 1 : top;
}

/// In degrees. A circle keeps the one nearest to 0.
Range angles_of(const Trained& model) {
  if (model.roundness != Roundness::full) return model.angles;
  const double middle = (model.angles.low + model.angles.high) / 2;
  const double angle =
      std::clamp(360 * std::round(middle / 360), model.angles.low, model.angles.high);
  return {angle, angle};
}

bool turns_fully(const Range& angles) { return angles.high >= angles.low + 360; }

/// The limits of the angle. A full turn has none.
Range turns_of(const Range& angles) {
  const double beyond = turns_fully(angles) ? 4 : 0;
  return {angles.low / 360 - beyond, angles.high / 360 + beyond};
}

}  // namespace

Box intersection(const Box& a, const Box& b) {
  return {std::max(a.left, b.left), std::max(a.top, b.top), std::min(a.right, b.right),
          std::min(a.bottom, b.bottom)};
}

void Octave::add_all(std::vector<Octave>& octaves, const Trained& model, int model_index,
                     double min_score) {
  // An octave stretches a little, rather than leave a sliver for another.
  constexpr double upper_end = 1.56;
  constexpr double lower_end = 0.64;
  const int deepest = 1 - static_cast<int>(model.levels.size());
  const auto [low, high] = model.scales;
  int first = 0;
  int last = 0;
  while (first > deepest && low < lower_end * pixel_size(first)) --first;
  while (high > upper_end * pixel_size(last)) ++last;
  const auto border = [](int below) { return std::sqrt(2.0) * pixel_size(below); };
  for (int shift = first; shift <= last; ++shift) {
    const double from = shift == first ? low : std::max(low, border(shift - 1));
    const double to = shift == last ? high : std::min(high, border(shift));
    if (from <= to) octaves.push_back({model, model_index, shift, {from, to}, min_score});
  }
}

Octave::Octave(const Trained& model, int model_index, int shift, Range scales, double min_score)
    : model_(&model),
      model_index_(model_index),
      shift_(shift),
      last_(std::max(-shift, 0)),
      top_(std::max(top_for(model, min_score), last_)),
      min_score_(min_score),
      own_angles_(angles_of(model)),
      own_scales_{scales.low / pixel_size(shift), scales.high / pixel_size(shift)},
      top_radius_(model.levels[top_].radius()),
      last_radius_(model.levels[last_].radius()),
      shade_radius_(model.shades.radius()) {
  const Range turns{own_angles_.low / 360, own_angles_.high / 360};
  // Edges grow with the part, so the step suits its middle size.
  const double size = std::max((own_scales_.low + own_scales_.high) / 2, 1.0);
  angles_ = centred_steps(turns, std::min(model.angle_step * pixel_size(top_) / 360 / size, 0.125));
  scales_ = centred_steps(own_scales_, model.scale_step * pixel_size(top_));
}

bool Octave::keeps_angles_apart() const {
  return model_->roundness == Roundness::coarse && top_ > last_;
}

float Octave::min_strength(double full_scale) const {
  double contrast = model_->min_contrast;
  // A scene may have a narrower range than the template. A wider one lets more noise in, no more.
  if (!model_->is_min_contrast_given) contrast *= std::min(full_scale / model_->brightest, 1.0);
  return std::max(static_cast<float>(contrast * unit_step_strength), 1e-18F);
}

Box Octave::pivots(const Box& scene, const std::optional<Region>& region) const {
  // A match needs its share of the points in the scene, which limits how far out its pivot is.
  constexpr int directions = 16;
  const Points points = model_->levels[top_].points();
  float beyond = 0;
  for (int direction = 0; direction < directions; ++direction) {
    const Turn way = Turn::of(static_cast<float>(direction) / directions);
    beyond =
        std::max(beyond, -depth_of_share(points, Responses::max_points, way, 0.9 * min_score_));
  }
  const double pixel = pixel_size(top_level());
  const auto grown = [](const Box& box, double by) {
    const auto rim = static_cast<Index>(std::ceil(by));
    return Box{box.left - rim, box.top - rim, box.right + rim, box.bottom + rim};
  };
  const Box anywhere = grown(scene, beyond * own_scales_.high * pixel);
  if (!region) return anywhere;
  const double arm =
      std::hypot(model_->origin.x - model_->pivot.x, model_->origin.y - model_->pivot.y);
  const Box origins{region->x, region->y, region->x + region->width, region->y + region->height};
  constexpr int drift = 4;  // Top pixels between a peak and its match.
  return intersection(anywhere, grown(origins, arm * model_->scales.high + drift * pixel));
}

Index Octave::reach() const {
  // Tracking may climb this far, and the filters reach a little further.
  constexpr int slack = 16;
  const double radius = std::max<double>(
      {top_radius_, last_radius_ / pixel_size(top_ - last_), shade_radius_ / pixel_size(top_)});
  return static_cast<Index>((radius * own_scales_.high + slack) * pixel_size(top_level()));
}

double Octave::responses_per_pixel() const {
  return 1.0 * angles_.count() * scales_.count() *
         std::min(model_->levels[top_].count, Responses::max_points) / pixel_size(2 * top_level());
}

Stage Octave::stage(int level, const Pyramid& pyramid, const float* points) const {
  const Level& own = model_->levels[level];
  const int down = top_ - level;
  Stage stage{.field = pyramid[level + shift_],
              .points = {points + model_->start_of(level), own.count},
              .angles = finer_steps(angles_, down, turns_of(own_angles_)),
              .scales = finer_steps(scales_, down, own_scales_),
              .used = std::max(Responses::max_points * down + 32, int{Responses::max_points}),
              .threshold = 0,
              .sweep = 0};
  if (down > 0 && keeps_angles_apart()) {
    stage.sweep = 1 << down >> 1;
    // What tells the angle may be a few of the points.
    if (level == last_) stage.used = max_tracked_points;
  }
  stage.used = std::min({stage.used, own.count, max_tracked_points});
  // Noise, light and the rounding of directions take a little more.
  const double slack = level == last_ ? 0.85 : 0.83 - 0.08 * cover_for(min_score_);
  stage.threshold = static_cast<float>(min_score_ * own.retention * slack *
                                       (1 - cover_for(min_score_) * (1 - own.evenness)));
  return stage;
}

ScanPlan Octave::scan_plan(const Pyramid& pyramid, const float* points, double full_scale,
                           const Box& pivots, const Box& crop) const {
  Stage top = stage(top_, pyramid, points);
  top.angles = angles_;
  top.scales = scales_;
  // A last batch of probes is not worth its time for a few points.
  top.used =
      std::min({top.points.count, round_up(std::max(top.points.count - 6, 1), Points::multiple),
                int{Responses::max_points}});
  // Rounded alike at both ends, so that neighbouring boxes share no pixel.
  const auto at_top = [&](Index offset) {
    return static_cast<int>(((offset - 1) >> top_level()) + 1);
  };
  return {.stage = top,
          .area = {at_top(pivots.left - crop.left), at_top(pivots.top - crop.top),
                   at_top(pivots.right - crop.left), at_top(pivots.bottom - crop.top)},
          .reach = static_cast<int>(top_radius_ * own_scales_.high) + 2,
          .wraps = turns_fully(own_angles_) && angles_.count() > 2,
          .compares_angles = !keeps_angles_apart(),
          // What is left of a hidden part may score as well turned a step or two away.
          .lead = static_cast<float>(0.075 * cover_for(min_score_) * cover_for(min_score_)),
          .may_invert = model_->polarity == Polarity::either,
          .min_strength = min_strength(full_scale),
          .responses = nullptr,
          .lists = {}};
}

TrackPlan Octave::track_plan(const Pyramid& pyramid, const float* points, double full_scale) const {
  const auto limits = [](Range range, double unit) {
    return Limits{static_cast<float>(range.low / unit), static_cast<float>(range.high / unit)};
  };
  TrackPlan plan{
      .count = 0,
      .stages = {},
      .starts_at_top = top_ == last_,
      .may_invert = model_->polarity == Polarity::either,
      .min_strength = min_strength(full_scale),
      .min_score = static_cast<float>(min_score_),
      .hopeful_score = static_cast<float>(min_score_ * model_->levels[last_].retention - 0.03),
      .radius = last_radius_,
      .shades = {points + model_->start_of(static_cast<int>(model_->levels.size())),
                 last_ == 0 ? model_->shades.count : 0},
      .shade_radius = shade_radius_,
      .image = pyramid.image(last_ + shift_),
      .angles = limits(turns_of(own_angles_), 1),
      .scales = limits(model_->scales, pixel_size(shift_)),
      .lists = {}};
  for (int level = std::max(top_ - 1, last_); level >= last_; --level) {
    plan.stages[plan.count++] = stage(level, pyramid, points);
  }
  return plan;
}

Rival Octave::rival_of(const Found& found, const Box& crop) const {
  const Trained& model = *model_;
  const Pose& pose = found.pose;
  const double pixel = pixel_size(last_ + shift_);
  const auto in_scene = [&](Index corner, int whole, float fraction) {
    return (static_cast<double>(corner) + (whole + 0.5) * pixel - 0.5) + fraction * pixel;
  };
  Match match;
  match.angle = pose.angle * 360.0;
  if (!turns_fully(own_angles_))
    match.angle = std::clamp(match.angle, own_angles_.low, own_angles_.high);
  match.angle -= 360 * std::floor(match.angle / 360 + 0.5);
  match.scale = std::clamp(pose.scale * pixel_size(shift_), model.scales.low, model.scales.high);
  match.score = std::min(found.score, 1.0F);
  match.model = model_index_;
  const double radians = match.angle * std::numbers::pi / 180;
  const double cos = match.scale * std::cos(radians);
  const double sin = match.scale * std::sin(radians);
  auto& [along_x, along_y] = match.transform;
  along_x = {cos, sin,
             in_scene(crop.left, pose.column, pose.x) - cos * model.pivot.x - sin * model.pivot.y};
  along_y = {0 - sin, cos,
             in_scene(crop.top, pose.row, pose.y) + sin * model.pivot.x - cos * model.pivot.y};
  const Point origin = moved_by(match.transform, model.origin);
  match.x = origin.x;
  match.y = origin.y;
  return {match, match.score + found.fit};
}

}  // namespace abreast::shape
