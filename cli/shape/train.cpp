#include <memory>

#include "cli/errors.hpp"
#include "cli/image_files.hpp"
#include "cli/json.hpp"
#include "cli/shape/commands.hpp"
#include "cli/shape/training.hpp"
#include "cli/terminal.hpp"
#include "cli/termination.hpp"

namespace abreast::cli {
namespace {

namespace fs = std::filesystem;

struct TrainRun {
  Training training;
  fs::path picture;
  bool json = false;
};

/// A model replaces only a model: any other file there is more likely a slip.
void check_model_path(const fs::path& path) {
  if (image_files.has_known_extension(path)) {
    throw UsageError("'{}' names an image; the model needs a name such as part.shape",
                     path.native());
  }
  std::error_code error;
  if (fs::file_size(path, error) > 0 && !error && !is_model_file(path)) {
    throw UsageError("'{}' exists and is not a model; choose another name", path.native());
  }
}

JsonRecord settings_of(const shape::Model& model) {
  const auto pair = [](auto value) {
    const auto [first, second] = value;
    return std::vector{first, second};
  };
  return {{"width", model.width()},
          {"height", model.height()},
          {"edges", std::ssize(model.edges())},
          {"angle_range", pair(model.angle_range())},
          {"scale_range", pair(model.scale_range())},
          {"polarity", std::string(name(model.polarity()))},
          {"origin", pair(model.origin())},
          {"contrast", model.contrast()},
          {"min_contrast", model.min_contrast()},
          {"levels", std::int64_t{model.levels()}},
          {"angle_step", model.angle_step()},
          {"scale_step", model.scale_step()}};
}

int train(const TrainRun& run, const Arguments& paths) {
  if (paths.size() != 2)
    throw UsageError("one template and one output are required: TEMPLATE MODEL");
  std::vector<fs::path> outputs = {paths[1]};
  if (!run.picture.empty()) outputs.push_back(run.picture);
  protect_inputs(run.training.inputs(paths[0]), outputs);
  check_model_path(paths[1]);

  const shape::Model model = Template(paths[0], run.training).model();
  {
    const WritingOutput writing;
    model.save(paths[1]);
  }
  if (!run.picture.empty()) write_picture(run.picture, std::array<View, 1>{model.draw()});

  if (run.json) {
    JsonRecord report = {{"input", paths[0]}, {"output", paths[1]}};
    std::ranges::move(settings_of(model), std::back_inserter(report));
    print_json(report);
  } else {
    print(fmt::format("{}: {} edge points, {} level(s), contrast {:.3g}, angle step {:.3g}\n",
                      printable(paths[1]), model.edges().size(), model.levels(), model.contrast(),
                      model.angle_step()));
  }
  return 0;
}

}  // namespace

Command shape_train() {
  const auto run = std::make_shared<TrainRun>();
  return {.name = "train",
          .summary = "Make a model from a picture of a part",
          .arguments = "TEMPLATE MODEL",
          .arguments_help = "The picture, and the .shape file to write",
          .options = joined({training_options(run->training),
                             {picture_option("--draw", "Draw the edges in use", run->picture),
                              flag("--json", "Print the model's settings as JSON", run->json)}}),
          .run = [run](const Arguments& paths) { return train(*run, paths); }};
}

}  // namespace abreast::cli
