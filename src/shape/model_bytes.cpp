// The .shape format: the signature, a version, the fields of `Trained` in the order of `transfer`,
// and an FNV-1a checksum of all that. Numbers are little-endian.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "core/fail.hpp"
#include "shape/reduced.hpp"
#include "shape/trained.hpp"

namespace abreast::shape {
namespace {

static_assert(std::endian::native == std::endian::little);
constexpr std::uint32_t format_version = 1;

constexpr Index largest_model_bytes() {
  constexpr Index settings = 512;
  Index floats = max_shades * Points::shade_columns;
  for (int level = 0; level < max_model_levels; ++level) {
    floats += max_points(level) * Points::edge_columns;
  }
  return settings + 4 * floats + max_picture_cells + max_footprint_cells;
}
static_assert(largest_model_bytes() < max_model_bytes);

std::uint64_t checksum(std::span<const std::byte> bytes) {
  std::uint64_t hash = 0xCBF29CE484222325;
  for (const std::byte byte : bytes)
    hash = (hash ^ static_cast<std::uint64_t>(byte)) * 0x100000001B3;
  return hash;
}

void require(bool holds) {
  if (!holds) fail(ErrorKind::io, "the model is damaged or cut short");
}

struct Writer {
  std::vector<std::byte> bytes;

  void raw(const void* data, std::size_t size) {
    bytes.insert(bytes.end(), static_cast<const std::byte*>(data),
                 static_cast<const std::byte*>(data) + size);
  }
  void operator()(const auto&... values) { (raw(&values, sizeof values), ...); }
  void flag(bool value) { (*this)(static_cast<std::uint8_t>(value)); }
  void list(const auto& values) {
    (*this)(static_cast<std::uint32_t>(values.size()));
    raw(values.data(), values.size() * sizeof values[0]);
  }
  void plane(const Plane<std::uint8_t>& cells) {
    (*this)(cells.width, cells.height);
    raw(cells.values.data(), cells.values.size());
  }
  void length(const auto& levels) { (*this)(static_cast<std::uint32_t>(levels.size())); }
};

struct Reader {
  std::span<const std::byte> rest;

  void raw(void* data, std::size_t size) {
    require(size <= rest.size());
    std::copy_n(rest.data(), size, static_cast<std::byte*>(data));
    rest = rest.subspan(size);
  }
  void operator()(auto&... values) { (raw(&values, sizeof values), ...); }
  template <class T>
  T next() {
    T value{};
    (*this)(value);
    return value;
  }
  void flag(bool& value) { value = next<std::uint8_t>() != 0; }
  void list(auto& values) {
    const auto count = next<std::uint32_t>();
    require(count <= rest.size());
    values.resize(count);
    raw(values.data(), values.size() * sizeof values[0]);
  }
  void plane(Plane<std::uint8_t>& cells) {
    const auto width = next<std::int32_t>();
    const auto height = next<std::int32_t>();
    require(width > 0 && height > 0 && Index{width} * height <= std::ssize(rest));
    cells = {width, height};
    raw(cells.values.data(), cells.values.size());
  }
  void length(auto& levels) {
    const auto count = next<std::uint32_t>();
    require(count >= 1 && count <= max_model_levels);
    levels.resize(count);
  }
};

void transfer(auto& stream, auto& model) {
  stream(model.width, model.height, model.angles, model.scales, model.polarity, model.origin,
         model.pivot, model.contrast, model.min_contrast);
  stream.flag(model.is_min_contrast_given);
  stream(model.brightest, model.angle_step, model.scale_step);
  stream(model.roundness);
  stream.length(model.levels);
  for (auto& level : model.levels) {
    stream(level.count, level.retention, level.evenness);
    stream.list(level.values);
  }
  stream(model.shades.count);
  stream.list(model.shades.values);
  for (auto* reduced : {&model.footprint, &model.picture}) {
    stream(reduced->cell);
    stream.plane(reduced->cells);
  }
}

bool is_within(double value, double low, double high) { return value >= low && value <= high; }

void check_points(const PointTable& table, int columns, double reach) {
  const Points points = table.points();
  require(std::ssize(table.values) == points.padded() * columns);
  const double largest[Points::edge_columns] = {
      reach, reach, columns == Points::shade_columns ? max_shade : 1.01, 1.01, 1, 1};
  for (int column = 0; column < columns; ++column) {
    for (int i = 0; i < points.padded(); ++i) {
      const float value = points[static_cast<Points::Column>(column)][i];
      require(std::abs(value) <= (i < table.count ? largest[column] : 0));
    }
  }
}

/// A search trusts a model, so a file must hold one that training could have made.
void check_content(const Trained& model) {
  const double side = std::max(model.width, model.height);
  require(is_within(model.width, 1, max_template_side) &&
          is_within(model.height, 1, max_template_side) && is_within(model.angles.low, -720, 720) &&
          is_within(model.angles.high, model.angles.low, model.angles.low + 360) &&
          is_within(model.pivot.x, -side, 2 * side) && is_within(model.pivot.y, -side, 2 * side) &&
          model.brightest > 0 && model.roundness <= Roundness::full);
  for (int index = 0; index < std::ssize(model.levels); ++index) {
    const Level& level = model.levels[index];
    require(is_within(level.count, 1, max_points(index)) && is_within(level.retention, 0, 1) &&
            is_within(level.evenness, 0, 1));
    check_points(level, Points::edge_columns, 3 * side / pixel_size(index) + 8);
  }
  require(is_within(model.shades.count, 0, max_shades));
  check_points(model.shades, Points::shade_columns, 3 * side);
  for (const Reduced* reduced : {&model.footprint, &model.picture}) {
    const Plane<std::uint8_t>& cells = reduced->cells;
    require(is_within(reduced->cell, 1, side) &&
            cells.width == ceil_div(model.width, reduced->cell) &&
            cells.height == ceil_div(model.height, reduced->cell));
  }
  try {
    check_settings(model);
  } catch (const Error&) {
    require(false);
  }
}

}  // namespace

std::vector<std::byte> Model::to_bytes() const {
  Writer writer;
  writer.raw(model_signature.data(), model_signature.size());
  writer(format_version);
  transfer(writer, *trained_);
  writer(checksum(writer.bytes));
  return std::move(writer.bytes);
}

Model Model::from_bytes(std::span<const std::byte> bytes) {
  const auto signature = std::as_bytes(std::span(model_signature));
  if (bytes.size() < signature.size() ||
      !std::ranges::equal(bytes.first(signature.size()), signature)) {
    fail(ErrorKind::io, "this is not a shape model");
  }
  Reader reader{bytes.subspan(signature.size())};
  if (const auto version = reader.next<std::uint32_t>(); version != format_version) {
    fail(ErrorKind::io, "the model has format version {}; this release reads {}", version,
         format_version);
  }
  auto model = std::make_shared<Trained>();
  transfer(reader, *model);
  const std::uint64_t expected = checksum(bytes.first(bytes.size() - reader.rest.size()));
  require(reader.next<std::uint64_t>() == expected && reader.rest.empty());
  check_content(*model);
  model->gather_points();
  return Model(std::shared_ptr<const Trained>(std::move(model)));
}

}  // namespace abreast::shape
