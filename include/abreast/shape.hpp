// Shape matching: finds a part by its edges, at any position, angle and scale.
//
// Templates and scenes are uint8, uint16 or float32, and (H, W) or (H, W, C) with 1 to 4 channels.
// Colour counts as its grey value. x is right and y down, with pixel centres at integers. Angles
// are degrees, counter-clockwise as displayed.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "abreast/core.hpp"

namespace abreast::shape {

/// Which side of an edge is the brighter one.
enum class Polarity : std::uint8_t {
  same,    ///< As in the template.
  either,  ///< The whole part may be inverted.
  any      ///< Each edge may be inverted.
};

Polarity parse_polarity(std::string_view text);
std::string_view name(Polarity polarity);

/// Both ends are included.
struct Range {
  double low = 0;
  double high = 0;
};

struct Point {
  double x = 0;
  double y = 0;
};

/// Whole pixels, from the one at (x, y).
struct Region {
  std::int64_t x = 0;
  std::int64_t y = 0;
  std::int64_t width = 0;
  std::int64_t height = 0;
};

/// An option that is left empty is chosen from the template.
struct ModelOptions {
  /// Of the template's height and width, and not zero where edges count. By default its alpha.
  std::optional<View> mask = {};
  Range angle_range = {-180, 180};  ///< (170, 190) and (170, -170) both cross 180.
  Range scale_range = {1, 1};
  Polarity polarity = Polarity::same;
  /// The point of the template whose place a match reports. By default its centre.
  std::optional<Point> origin = {};
  /// The least step in grey levels that makes an edge of the template.
  std::optional<double> contrast = {};
  /// The least step in grey levels that counts as an edge in a scene.
  std::optional<double> min_contrast = {};
  /// The depth of the pyramid. 1 searches every pose at full resolution.
  std::optional<int> levels = {};
  /// Steps of the search at full resolution, in degrees and in scale. Each level doubles them.
  std::optional<double> angle_step = {};
  std::optional<double> scale_step = {};
  int channel_axis = -1;
};

struct FindOptions {
  double min_score = 0.7;
  std::optional<int> max_matches = {};  ///< By default all.
  /// A match is dropped if a better one covers more than this share of the smaller part.
  double max_overlap = 0.5;
  /// Where the origin must land. The rest of the part may lie outside.
  std::optional<Region> region = {};
  int channel_axis = -1;
};

struct Match {
  double x = 0;  ///< Where the model's origin lands.
  double y = 0;
  double angle = 0;  ///< In [-180, 180).
  double scale = 1;
  double score = 0;  ///< At most 1.
  /// From template to scene: x' = t[0][0] x + t[0][1] y + t[0][2], and y' from t[1].
  std::array<std::array<double, 3>, 2> transform = {};
  int model = 0;  ///< Its index, in a search for several models.

  friend bool operator==(const Match&, const Match&) = default;
};

/// Best first.
using Matches = std::vector<Match>;

/// A point of a model, in the template's pixels, and the unit vector towards its brighter side.
struct Edge {
  float x;
  float y;
  float dx;
  float dy;
};

struct Trained;

/// A part's edges at several resolutions. It never changes, so threads may share it, and copies
/// are cheap.
class Model {
 public:
  /// Trains on the CPU, wherever `image` lives. GPU data is read after the work on `stream`.
  explicit Model(const View& image, const ModelOptions& options = {}, Stream stream = {});

  /// Waits for the result on every device. `execution.out` must be empty.
  Matches find(const View& scene, const FindOptions& options = {},
               const Execution& execution = {}) const;

  /// Of the template.
  std::int64_t width() const;
  std::int64_t height() const;

  // The options in force, whether given or chosen.
  Range angle_range() const;
  Range scale_range() const;
  Polarity polarity() const;
  Point origin() const;
  double contrast() const;
  double min_contrast() const;
  int levels() const;
  double angle_step() const;
  double scale_step() const;

  /// The same model, reporting another point of the template.
  Model with_origin(Point origin) const;

  /// The points in use at one level of the pyramid; 0 is full resolution.
  std::vector<Edge> edges(int level = 0) const;
  /// The template as (H, W) uint8. A model keeps 49152 pixels of it, so a larger one is blurred.
  Array picture() const;
  /// An RGB picture of the template, of its size, with the edges of one level and the origin.
  Array draw(int level = 0) const;

  /// The content of a .shape file, which is under `max_model_bytes`.
  std::vector<std::byte> to_bytes() const;
  /// Throws an `Error` of kind `io` unless `bytes` are a whole model.
  static Model from_bytes(std::span<const std::byte> bytes);
  /// An existing file is replaced only once the new one is whole.
  void save(const std::filesystem::path& path) const;
  static Model load(const std::filesystem::path& path);

  /// Private to the library.
  const Trained& trained() const { return *trained_; }

 private:
  explicit Model(std::shared_ptr<const Trained> trained) : trained_(std::move(trained)) {}

  std::shared_ptr<const Trained> trained_;
};

inline constexpr std::int64_t max_model_bytes = 200'000;
/// What every .shape file starts with.
inline constexpr std::string_view model_signature = "\x89SHAPE\r\n";

/// Searches for several models in one pyramid. Where their parts overlap, the better match stays.
Matches find(std::span<const Model> models, const View& scene, const FindOptions& options = {},
             const Execution& execution = {});

/// Searches several scenes, which may differ in size and type, and overlaps their work.
std::vector<Matches> find_batch(std::span<const Model> models, std::span<const View> scenes,
                                const FindOptions& options = {}, const Execution& execution = {});

/// An RGB picture of the scene, with the edges and origin of each match.
Array draw_matches(std::span<const Model> models, const View& scene, std::span<const Match> matches,
                   int channel_axis = -1);

}  // namespace abreast::shape
