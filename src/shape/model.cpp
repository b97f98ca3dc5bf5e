#include <algorithm>
#include <cmath>

#include "core/fail.hpp"
#include "shape/reduced.hpp"
#include "shape/trained.hpp"

namespace abreast::shape {
namespace {

constexpr std::array<std::string_view, 3> polarity_names = {"same", "either", "any"};

void check_within(std::string_view argument, double value, double low, double high) {
  if (value >= low && value <= high) return;
  fail(ErrorKind::value, "{} is {}; allowed are {} to {}", argument, value, low, high);
}

}  // namespace

Polarity parse_polarity(std::string_view text) {
  const auto* found = std::ranges::find(polarity_names, text);
  if (found == polarity_names.end()) {
    fail(ErrorKind::value, "polarity is '{}'; allowed are same, either and any", text);
  }
  return static_cast<Polarity>(found - polarity_names.begin());
}

std::string_view name(Polarity polarity) { return polarity_names.at(static_cast<int>(polarity)); }

float PointTable::radius() const {
  const Points own = points();
  float square = 1;
  for (int i = 0; i < count; ++i) {
    const float x = own[Points::x][i];
    const float y = own[Points::y][i];
    square = std::max(square, x * x + y * y);
  }
  return std::sqrt(square);
}

void Trained::gather_points() {
  for (const Level& level : levels) {
    all_points.insert(all_points.end(), level.values.begin(), level.values.end());
  }
  all_points.insert(all_points.end(), shades.values.begin(), shades.values.end());
}

std::size_t Trained::start_of(int level) const {
  std::size_t start = 0;
  for (int below = 0; below < level; ++below) start += levels[below].values.size();
  return start;
}

float depth_of_share(const Points& points, int count, Turn way, double share) {
  std::vector<float> depths(std::min(count, points.count));
  for (int i = 0; i < std::ssize(depths); ++i) depths[i] = depth_of(points, i, way);
  const auto at =
      depths.begin() + static_cast<Index>(share * static_cast<double>(depths.size() - 1));
  std::nth_element(depths.begin(), at, depths.end());
  return *at;
}

void check_settings(const Trained& model) {
  const auto [low, high] = model.scales;
  if (!(low >= allowed_scales.low && low <= high && high <= allowed_scales.high)) {
    fail(ErrorKind::value, "scale_range is ({}, {}); it must rise, within {} to {}", low, high,
         allowed_scales.low, allowed_scales.high);
  }
  if (high * std::max(model.width, model.height) > max_template_side) {
    fail(ErrorKind::value, "scale_range is ({}, {}); the part's sides must stay within {} pixels",
         low, high, max_template_side);
  }
  check_within("polarity", static_cast<int>(model.polarity), 0, polarity_names.size() - 1);
  check_within("origin's x", model.origin.x, -1e6, 1e6);
  check_within("origin's y", model.origin.y, -1e6, 1e6);
  check_within("contrast", model.contrast, 1e-15, 1e15);
  check_within("min_contrast", model.min_contrast, 0, 1e15);
  check_within("angle_step", model.angle_step, 0.005, 45);
  check_within("scale_step", model.scale_step, 0.0001, 0.5);
  if (model.levels.empty()) return;
  const double top = pixel_size(static_cast<int>(model.levels.size()) - 1);
  const double poses = ((model.angles.high - model.angles.low) / (model.angle_step * top) + 1) *
                       (std::min((high - low) / low, 1.0) / (model.scale_step * top) + 1);
  if (poses > max_scanned_poses) {
    fail(ErrorKind::value,
         "the ranges and steps make {:.0f} poses to try at each pixel; at most {} are allowed, so "
         "use more levels or larger steps",
         poses, max_scanned_poses);
  }
}

Model::Model(const View& image, const ModelOptions& options, Stream stream)
    : trained_(named("shape.Model", [&] {
        return std::make_shared<const Trained>(train(image, options, stream));
      })) {}

std::int64_t Model::width() const { return trained_->width; }
std::int64_t Model::height() const { return trained_->height; }
Range Model::angle_range() const { return trained_->angles; }
Range Model::scale_range() const { return trained_->scales; }
Polarity Model::polarity() const { return trained_->polarity; }
Point Model::origin() const { return trained_->origin; }
double Model::contrast() const { return trained_->contrast; }
double Model::min_contrast() const { return trained_->min_contrast; }
int Model::levels() const { return static_cast<int>(trained_->levels.size()); }
double Model::angle_step() const { return trained_->angle_step; }
double Model::scale_step() const { return trained_->scale_step; }

Model Model::with_origin(Point origin) const {
  auto moved = std::make_shared<Trained>(*trained_);
  moved->origin = origin;
  named("shape.Model", [&] { check_settings(*moved); });
  return Model(std::shared_ptr<const Trained>(std::move(moved)));
}

std::vector<Edge> Model::edges(int level) const {
  named("shape.Model", [&] { check_within("level", level, 0, levels() - 1); });
  const Points points = trained_->levels[level].points();
  const auto place = [&](double pivot, float offset) {
    return static_cast<float>(pivot + offset * pixel_size(level));
  };
  std::vector<Edge> edges(points.count);
  for (int i = 0; i < points.count; ++i) {
    edges[i] = {place(trained_->pivot.x, points[Points::x][i]),
                place(trained_->pivot.y, points[Points::y][i]), points[Points::dx][i],
                points[Points::dy][i]};
  }
  return edges;
}

Array Model::picture() const {
  return enlarged(trained_->picture, trained_->width, trained_->height);
}

}  // namespace abreast::shape
