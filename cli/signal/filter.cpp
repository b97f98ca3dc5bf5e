#include <memory>

#include "cli/errors.hpp"
#include "cli/signal/blocks.hpp"
#include "cli/signal/commands.hpp"
#include "cli/signal/filter_design.hpp"
#include "cli/signal/plan.hpp"
#include "cli/signal/zero_phase.hpp"

namespace abreast::cli {
namespace {

struct FilterRun {
  SignalOptions options;
  FilterDesign design;
  bool zero_phase = false;
  EdgeOptions edges;
};

FileResult filter_file(const FilterRun& run, SignalJob& job) {
  const std::string& frequency_option = run.design.frequency_option();
  const Coefficients coefficients =
      run.design.coefficients(frequency_option.empty() ? 0 : job.fs_for(frequency_option));
  if (coefficients.channels() > 1 && coefficients.channels() != job.info().channels) {
    throw Failure("--sos has filters for {} channels, but the file has {}", coefficients.channels(),
                  job.info().channels);
  }
  io::SignalInfo output = job.info();
  output.is_complex = output.is_complex || coefficients.are_complex();
  job.start_output(output);
  if (run.zero_phase) {
    filter_both_ways(job, coefficients, run.edges);
  } else {
    const BlockFilter filter = coefficients.at_rest(job.info());
    job.for_each_block(block_frames(job.info()),
                       [&](const Array& block) { job.write(filter(block, job.execution())); });
  }
  job.finish_output();
  return job.result();
}

/// Lets the library judge the filter and the device once, on one sample, not once for each file.
void check_options(const FilterRun& run) {
  if (!run.zero_phase && (run.edges.padtype || run.edges.padlen)) {
    throw UsageError("--padtype and --padlen are for --zero-phase");
  }
  blaming_usage([&] {
    const Coefficients coefficients =
        run.design.coefficients(run.options.read.fs.value_or(run.design.trial_fs()));
    if (run.zero_phase && coefficients.are_complex()) {
      throw UsageError("--zero-phase needs real coefficients");
    }
    const io::SignalInfo trial = {.channels = static_cast<int>(coefficients.channels())};
    coefficients.at_rest(trial)(silence(1, trial), {.device = run.options.batch.device});
  });
}

int filter_files(FilterRun& run, const Arguments& paths) {
  run.design.prepare();
  const FilePlan plan = plan_signals(paths, run.options.batch.plan);
  for (const FilePair& pair : plan.files)
    protect_inputs(run.design.files(), std::span(&pair.output, 1));
  check_options(run);
  return run_signal_jobs(plan, run.options, [&](SignalJob& job) { return filter_file(run, job); });
}

}  // namespace

Command signal_filter() {
  const auto run = std::make_shared<FilterRun>();
  const std::vector<Option> zero_phase = {
      flag("--zero-phase", "Filter forwards and then backwards", run->zero_phase),
      {"--padtype", "NAME", "How --zero-phase extends the ends: odd, even, constant or none [odd]",
       [&edges = run->edges](const std::string& text) {
         edges.padtype = signal::parse_edge_padding(text);
       }},
      count_option("--padlen", "By how many frames [three times the filter's length]", 0,
                   run->edges.padlen)};
  return {.name = "filter",
          .summary = "Apply a designed filter, or one from its coefficients",
          .arguments = "IN... OUT",
          .arguments_help = "A signal and its output, or signals and folders and an output folder",
          .options = joined({run->design.options(), zero_phase, converting_options(run->options)}),
          .run = [run](const Arguments& paths) { return filter_files(*run, paths); }};
}

}  // namespace abreast::cli
