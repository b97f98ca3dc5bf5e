#include "abreast/signal/lpc.hpp"

#include <fmt/format.h>

#include <memory>

#include "cli/errors.hpp"
#include "cli/signal/blocks.hpp"
#include "cli/signal/commands.hpp"
#include "cli/signal/job.hpp"
#include "cli/signal/plan.hpp"
#include "cli/terminal.hpp"

namespace abreast::cli {
namespace {

struct LpcRun {
  SignalOptions options;
  signal::LpcOptions lpc = {.order = 16, .axis = 0};
  int length = 1024;
};

FileResult analyse_file(const LpcRun& run, SignalJob& job) {
  if (job.info().is_complex) throw Failure("it is complex; this command takes real signals");
  const int order = run.lpc.order;
  if (job.info().frames <= order) throw Failure("it needs more than {} samples, the order", order);
  std::vector<JsonRecord> records;
  std::string text = fmt::format("# {}: start, channel, gain, a\n", printable(job.pair().input));
  std::int64_t start = 0;
  job.for_each_block(run.length, [&](const Array& block) {
    if (frames_in(block) <= order) {
      return job.note(fmt::format("the last {} samples are too few for order {}, and were left out",
                                  frames_in(block), order));
    }
    const signal::AllPole filters = signal::lpc(block, run.lpc, job.execution());
    for (std::int64_t channel = 0; channel < job.info().channels; ++channel) {
      const double* first = static_cast<const double*>(filters.a.data()) + channel * (order + 1);
      const std::vector a(first, first + order + 1);
      const double gain = static_cast<const double*>(filters.gain.data())[channel];
      if (run.options.batch.json) {
        records.push_back({{"start", start}, {"channel", channel}, {"gain", gain}, {"a", a}});
      } else {
        text += fmt::format("{} {} {} {}\n", start, channel, gain, fmt::join(a, " "));
      }
    }
    start += frames_in(block);
  });
  return job.result({{"filters", std::move(records)}}, std::move(text));
}

int analyse_files(const LpcRun& run, const Arguments& paths) {
  if (run.length <= run.lpc.order) {
    throw UsageError("--length is {}; it must be above the order, {}", run.length, run.lpc.order);
  }
  const AnalysisPlan plan = plan_analysis(paths, {}, signal_files, {});
  // Lets the library judge the options and the device once, not once for each file.
  blaming_usage([&] {
    const float zero = 0;
    const View silent(&zero, DType::float32, {run.lpc.order + std::int64_t{1}}, {0});
    return signal::lpc(silent, run.lpc, {.device = run.options.batch.device});
  });
  return run_signal_jobs(plan.files, run.options,
                         [&](SignalJob& job) { return analyse_file(run, job); });
}

}  // namespace

Command signal_lpc() {
  const auto run = std::make_shared<LpcRun>();
  const std::vector<Option> own = {
      count_option("--order", fmt::format("Of the filters [{}]", run->lpc.order), 1,
                   run->lpc.order),
      count_option("--length", fmt::format("Samples for each filter [{}]", run->length), 2,
                   run->length),
      {"--method", "NAME", "burg or autocorrelation [burg]",
       [&method = run->lpc.method](const std::string& text) {
         method = signal::parse_lpc_method(text);
       }}};
  return {
      .name = "lpc",
      .summary = "Fit an all-pole filter to each stretch of a signal",
      .arguments = "IN...",
      .arguments_help = "Signals and folders",
      .options = joined({own,
                         reading_options(run->options.read),
                         device_options(run->options.batch.device),
                         {flag("--json", "Print the filters as JSON", run->options.batch.json)}}),
      .run = [run](const Arguments& paths) { return analyse_files(*run, paths); }};
}

}  // namespace abreast::cli
