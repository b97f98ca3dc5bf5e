#include "cli/shape/training.hpp"

#include <fstream>

#include "abreast/image.hpp"
#include "abreast/io.hpp"
#include "cli/errors.hpp"

namespace abreast::cli {
namespace {

namespace fs = std::filesystem;

Array read_template(const fs::path& path) {
  if (is_model_file(path)) {
    throw UsageError("'{}' is a trained model; this command needs the template's image",
                     path.native());
  }
  return io::read_image(path);
}

/// Paint programs save even a black and white mask in colour.
std::optional<Array> read_mask(const fs::path& path) {
  if (path.empty()) return {};
  const Array mask = io::read_image(path);
  return mask.rank() == 3 ? image::to_gray(mask, {}, {.device = Device::cpu()}) : mask;
}

shape::ModelOptions with_mask(shape::ModelOptions options, const std::optional<Array>& mask) {
  options.mask = mask;
  return options;
}

shape::Model train(const fs::path& path, const View& image, const shape::ModelOptions& options) {
  try {
    return blaming_usage([&] { return shape::Model(image, options); });
  } catch (const std::exception&) {
    // The options are at fault only if the files are good without them.
    try {
      shape::Model(image, {.mask = options.mask});
    } catch (const Error& error) {
      throw Failure("'{}': {}", path.native(), error.what());
    }
    throw;
  }
}

}  // namespace

bool is_model_file(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return false;
  std::string head(shape::model_signature.size(), '\0');
  std::ifstream(path, std::ios::binary).read(head.data(), std::ssize(head));
  return head == shape::model_signature;
}

std::vector<fs::path> Training::inputs(const fs::path& source) const {
  return mask.empty() ? std::vector{source} : std::vector{source, mask};
}

std::vector<Option> training_options(Training& training) {
  shape::ModelOptions& options = training.options;
  const auto range = numbers_option<shape::Range, double, 2, shape::Range>;
  std::vector<Option> list = {
      {"--mask", "IMAGE", "Not black where the template's edges count [its alpha]",
       [&](const std::string& text) {
         if (text.empty()) throw UsageError("the path is empty");
         training.mask = text;
       }},
      range("--angle-range", "LOW HIGH", "Degrees, counter-clockwise [-180 180]",
            options.angle_range),
      range("--scale-range", "LOW HIGH", "Sizes, relative to the template [1 1]",
            options.scale_range),
      {"--polarity", "NAME", "same, either (the part may invert) or any (each edge may) [same]",
       [&](const std::string& text) { options.polarity = shape::parse_polarity(text); }},
      option("--contrast", "C", "The least step that makes an edge of the template [chosen]",
             options.contrast),
      option("--min-contrast", "C", "The least step that counts as an edge in a scene [chosen]",
             options.min_contrast),
      option("--levels", "N", "The depth of the pyramid [chosen]", options.levels),
      option("--angle-step", "DEGREES", "The search's step at full resolution [chosen]",
             options.angle_step),
      option("--scale-step", "S", "The same for scale [chosen]", options.scale_step)};
  for (Option& entry : list) {
    entry.set = [&training, name = entry.name, set = entry.set](const std::string& text) {
      training.for_templates_only = name;
      set(text);
    };
  }
  list.push_back(numbers_option<shape::Point, double, 2>(
      "--origin", "X Y", "The point of the template that a match reports [its centre]",
      options.origin));
  return list;
}

Template::Template(const fs::path& path, const Training& training)
    : image_(read_template(path)),
      mask_(read_mask(training.mask)),
      options_(with_mask(training.options, mask_)),
      model_(train(path, image_, options_)) {}

}  // namespace abreast::cli
