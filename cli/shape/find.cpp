#include <algorithm>
#include <memory>

#include "abreast/io.hpp"
#include "cli/batch.hpp"
#include "cli/errors.hpp"
#include "cli/image_files.hpp"
#include "cli/shape/commands.hpp"
#include "cli/shape/training.hpp"
#include "cli/terminal.hpp"

namespace abreast::cli {
namespace {

namespace fs = std::filesystem;

struct FindRun {
  Training training;
  shape::FindOptions options;
  std::vector<fs::path> more_parts;
  std::optional<std::string> draw;
  BatchOptions batch = {.plan = {.format = {}, .picture_format = "png"}, .device = {}};
};

/// The mask and the origin belong to the first part; the other options serve every template.
std::vector<shape::Model> models_of(const std::vector<fs::path>& parts, Training training) {
  if (!training.mask.empty() && is_model_file(parts[0])) {
    throw UsageError("--mask is for a template, but '{}' is a trained model", parts[0].native());
  }
  if (!training.for_templates_only.empty() && std::ranges::all_of(parts, is_model_file)) {
    throw UsageError("{} is for a template, but '{}' is a trained model",
                     training.for_templates_only, parts[0].native());
  }
  std::vector<shape::Model> models;
  for (const fs::path& part : parts) {
    const bool is_model = is_model_file(part);
    shape::Model model = is_model ? shape::Model::load(part) : Template(part, training).model();
    if (const auto origin = training.options.origin) {
      model = blaming_usage([&] { return model.with_origin(*origin); });
    }
    models.push_back(model);
    training.mask.clear();
    training.options.origin.reset();
  }
  return models;
}

FilePlan plan_scenes(const FindRun& run, Arguments scenes) {
  if (run.draw) {
    scenes.push_back(*run.draw);
    return plan_files(scenes, image_files, run.batch.plan);
  }
  if (!run.batch.plan.format.empty()) throw UsageError("--format is for the pictures of --draw");
  FilePlan plan;
  for (const fs::path& scene : list_inputs(scenes, image_files)) plan.files.push_back({scene, {}});
  return plan;
}

std::string table_of(const std::string& title, const shape::Matches& matches, bool shows_model) {
  std::string text = fmt::format("{}: {} match{}\n", printable(title), matches.size(),
                                 matches.size() == 1 ? "" : "es");
  if (matches.empty()) return text;
  text += fmt::format("{:>10} {:>10} {:>9} {:>7} {:>6}{}\n", "x", "y", "angle", "scale", "score",
                      shows_model ? "  model" : "");
  for (const shape::Match& match : matches) {
    text +=
        fmt::format("{:10.3f} {:10.3f} {:9.3f} {:7.4f} {:6.3f}{}\n", match.x, match.y, match.angle,
                    match.scale, match.score, shows_model ? fmt::format("{:7}", match.model) : "");
  }
  return text;
}

JsonRecord record_of(const shape::Match& match, std::int64_t page) {
  const auto row = [&](int index) {
    return std::vector(match.transform[index].begin(), match.transform[index].end());
  };
  return {{"x", match.x},         {"y", match.y},
          {"angle", match.angle}, {"scale", match.scale},
          {"score", match.score}, {"model", std::int64_t{match.model}},
          {"page", page},         {"transform", std::vector{row(0), row(1)}}};
}

FileResult search_file(const FindRun& run, std::span<const shape::Model> models,
                       const FilePair& pair) {
  // A pyramid of gradients, and a picture in colour with its encoding.
  constexpr std::int64_t bytes_per_sample = 16;
  FileResult result;
  std::vector<JsonRecord> records;
  std::vector<Array> pictures;
  const std::vector<Array> pages = io::read_pages(pair.input);
  for (std::int64_t page = 0; page < std::ssize(pages); ++page) {
    const shape::Matches matches =
        shape::find(models, pages[page], run.options, {.device = run.batch.device});
    if (run.draw) pictures.push_back(shape::draw_matches(models, pages[page], matches));
    for (const shape::Match& match : matches) records.push_back(record_of(match, page));
    const std::string suffix = pages.size() > 1 ? fmt::format(", page {}", page) : "";
    result.text += table_of(pair.input.native() + suffix, matches, models.size() > 1);
    result.bytes += pages[page].size() * bytes_per_sample;
  }
  if (run.draw) write_picture(pair.output, std::vector<View>(pictures.begin(), pictures.end()));
  result.details = {{"matches", records}};
  return result;
}

int find(const FindRun& run, const Arguments& paths) {
  if (paths.size() < 2)
    throw UsageError("a model or template and a scene are required: PART SCENE...");
  std::vector<fs::path> parts = {paths[0]};
  parts.insert(parts.end(), run.more_parts.begin(), run.more_parts.end());
  const FilePlan plan = plan_scenes(run, {paths.begin() + 1, paths.end()});
  if (run.draw) {
    std::vector<fs::path> inputs = run.training.inputs(paths[0]);
    inputs.insert(inputs.end(), run.more_parts.begin(), run.more_parts.end());
    std::vector<fs::path> outputs;
    std::ranges::transform(plan.files, std::back_inserter(outputs), &FilePair::output);
    protect_inputs(inputs, outputs);
  }

  const std::vector<shape::Model> models = models_of(parts, run.training);
  // Lets the library judge the options and the device once, on one pixel, not once for each file.
  constexpr std::uint8_t pixel = 0;
  blaming_usage([&] {
    shape::find(models, View(&pixel, {1, 1}), run.options, {.device = run.batch.device});
  });
  return run_batch(plan, run.batch,
                   [&](const FilePair& pair) { return search_file(run, models, pair); });
}

}  // namespace

Command shape_find() {
  const auto run = std::make_shared<FindRun>();
  shape::FindOptions& options = run->options;
  const std::vector<Option> own = {
      option("--min-score", "S", fmt::format("The least score, up to 1 [{}]", options.min_score),
             options.min_score),
      option("--max-matches", "N", "The most matches in a scene [all]", options.max_matches),
      option("--max-overlap", "SHARE",
             fmt::format("How much of a part a better match may cover [{}]", options.max_overlap),
             options.max_overlap),
      numbers_option<shape::Region, int, 4>(
          "--region", "X Y WIDTH HEIGHT", "Where the origin must land [anywhere]", options.region),
      {.name = "--model",
       .placeholder = "PART",
       .help = "Another model or template for the same search; may be repeated",
       .set = [&parts = run->more_parts](const std::string& text) { parts.emplace_back(text); },
       .repeats = true},
      option("--draw", "OUT", "Draw the matches, into a folder or for one scene a file", run->draw),
      option("--format", "EXT", "The format of pictures in a folder [png]", run->batch.plan.format),
      flag("--overwrite", "Let a picture replace a file that a wildcard may have matched",
           run->batch.plan.overwrite),
      flag("--json", "Print the matches as JSON", run->batch.json)};
  return {
      .name = "find",
      .summary = "Find a part in scenes",
      .arguments = "PART SCENE...",
      .arguments_help = "A model or a template, then images and folders to search",
      .options = joined({own, device_options(run->batch.device), training_options(run->training)}),
      .run = [run](const Arguments& paths) { return find(*run, paths); }};
}

}  // namespace abreast::cli
