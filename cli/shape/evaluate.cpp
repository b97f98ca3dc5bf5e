#include <memory>

#include "cli/batch.hpp"
#include "cli/errors.hpp"
#include "cli/image_files.hpp"
#include "cli/shape/commands.hpp"
#include "cli/shape/evaluation_report.hpp"
#include "cli/shape/training.hpp"
#include "cli/terminal.hpp"

namespace abreast::cli {
namespace {

namespace fs = std::filesystem;

struct EvaluateRun {
  Training training;
  shape::EvaluateOptions options;
  int seed = 0;
  fs::path plot;
  Device device;
  bool json = false;
};

/// In the current folder.
fs::path unused_plot_name(const fs::path& source) {
  for (int number = 1;; ++number) {
    fs::path path = fmt::format("{}-evaluation{}.png", source.stem().native(),
                                number == 1 ? "" : fmt::format("-{}", number));
    std::error_code ignored;
    if (!fs::exists(fs::symlink_status(path, ignored))) return path;
  }
}

std::vector<shape::Measurement> measure(const EvaluateRun& run, const Template& part) {
  shape::EvaluateOptions options = run.options;
  options.seed = run.seed;
  options.progress = [&](int done) {
    show_status(done == options.trials ? "" : fmt::format("{} of {} trials", done, options.trials));
  };
  return blaming_usage([&] {
    return shape::evaluate(part.image(), part.options(), options, {.device = run.device});
  });
}

int evaluate(const EvaluateRun& run, const Arguments& paths) {
  if (paths.size() != 1) throw UsageError("one template is required: TEMPLATE");
  if (!run.plot.empty()) protect_inputs(run.training.inputs(paths[0]), {&run.plot, 1});
  const std::vector<shape::Measurement> measurements =
      measure(run, Template(paths[0], run.training));

  const std::string heading =
      printable(fmt::format("{}: {} trial(s) at each strength, min score {}, seed {}", paths[0],
                            run.options.trials, run.options.min_score, run.seed));
  // The table comes first, so that it is not lost if the plot cannot be written.
  if (!run.json) print(heading + "; errors are RMS\n" + table_of(measurements));
  const fs::path plot = run.plot.empty() ? unused_plot_name(paths[0]) : run.plot;
  write_charts(plot, heading, charts_of(measurements));
  if (run.json) {
    print_json({{"input", paths[0]},
                {"plot", plot.native()},
                {"trials", std::int64_t{run.options.trials}},
                {"seed", std::int64_t{run.seed}},
                {"min_score", run.options.min_score},
                {"measurements", records_of(measurements)}});
  } else {
    print(fmt::format("The plot is in {}\n", printable(plot)));
  }
  return 0;
}

}  // namespace

Command shape_evaluate() {
  const auto run = std::make_shared<EvaluateRun>();
  shape::EvaluateOptions& options = run->options;
  const std::vector<Option> own = {
      picture_option("--plot", "Where to plot [a new TEMPLATE-evaluation.png in this folder]",
                     run->plot),
      option("--trials", "N", fmt::format("Random poses at each strength [{}]", options.trials),
             options.trials),
      option("--seed", "N", "Chooses the poses and disturbances [0]", run->seed),
      option("--min-score", "S",
             fmt::format("The least score; at most 1 - S of a part may be hidden [{}]",
                         options.min_score),
             options.min_score),
      option("--max-overlap", "SHARE", fmt::format("As for find [{}]", options.max_overlap),
             options.max_overlap),
      flag("--json", "Print the measurements as JSON", run->json)};
  return {
      .name = "evaluate",
      .summary = "Measure recall and accuracy under noise, blur, occlusion, clutter and lighting",
      .arguments = "TEMPLATE",
      .arguments_help = "A picture of the part",
      .options = joined({own, device_options(run->device), training_options(run->training)}),
      .run = [run](const Arguments& paths) { return evaluate(*run, paths); }};
}

}  // namespace abreast::cli
