#include "abreast/signal/resample.hpp"

#include <algorithm>
#include <cmath>
#include <memory>

#include "cli/errors.hpp"
#include "cli/signal/blocks.hpp"
#include "cli/signal/commands.hpp"
#include "cli/signal/job.hpp"
#include "cli/signal/plan.hpp"

namespace abreast::cli {
namespace {

/// Keeps the result of one frame within a block.
constexpr std::int64_t max_interpolation = 1'000'000;

struct ResampleRun {
  SignalOptions options;
  std::optional<double> rate;
  std::optional<int> up;
  std::optional<int> down;
  std::optional<signal::Window> window;
};

struct Ratio {
  std::int64_t up;
  std::int64_t down;
};

/// The simplest fraction that gives `to / from` as far as doubles can tell, by continued fractions.
/// So 1e6 / 3 Hz, which a file can only round, still has its exact ratio.
Ratio ratio_of(double to, double from) {
  const long double exact = static_cast<long double>(to) / from;
  if (exact > max_interpolation || exact * signal::max_decimation < 1) {
    throw Failure("{} Hz and {} Hz are too far apart; resample in two runs", from, to);
  }
  Ratio before = {0, 1};
  Ratio best = {1, 0};
  for (long double rest = exact;; rest = 1 / (rest - std::floor(rest))) {
    const auto term =
        static_cast<std::int64_t>(std::min<long double>(rest, signal::max_factor + 1));
    const Ratio next = {term * best.up + before.up, term * best.down + before.down};
    if (std::max(next.up, next.down) > signal::max_factor) return best;
    before = std::exchange(best, next);
    if (std::abs(best.up - exact * best.down) <= 0x1p-51 * best.up) return best;
  }
}

signal::Resampler resampler_for(const ResampleRun& run, Ratio ratio) {
  signal::ResamplerOptions options = {.up = ratio.up, .down = ratio.down};
  if (run.window) options.window = *run.window;
  return signal::Resampler(options);
}

Ratio typed_ratio(const ResampleRun& run) { return {run.up.value_or(1), run.down.value_or(1)}; }

FileResult resample_file(const ResampleRun& run, SignalJob& job) {
  const Ratio ratio = run.rate ? ratio_of(*run.rate, job.fs_for("--rate")) : typed_ratio(run);
  signal::Resampler resampler = resampler_for(run, ratio);
  io::SignalInfo output = io::resampled(job.info(), ratio.up, ratio.down);
  if (run.rate) output.fs = run.rate;
  job.start_output(output);

  const std::int64_t frames = block_frames(job.info());
  job.for_each_block(std::clamp<std::int64_t>(frames * ratio.down / ratio.up, 1, frames),
                     [&](const Array& block) { job.write(resampler(block, job.execution())); });
  if (job.info().frames > 0) job.write(resampler.flush(job.execution()));
  job.finish_output();
  return job.result({{"up", ratio.up}, {"down", ratio.down}});
}

int resample_files(const ResampleRun& run, const Arguments& paths) {
  if (run.rate.has_value() == (run.up || run.down)) {
    throw UsageError("either --rate HZ is required, or --up and --down, or one of them");
  }
  const Ratio ratio = typed_ratio(run);
  if (ratio.up > ratio.down * max_interpolation) {
    throw UsageError("--up may be at most {} times --down", max_interpolation);
  }
  const FilePlan plan = plan_signals(paths, run.options.batch.plan);
  // Lets the library judge the options and the device once, not once for each file.
  blaming_usage(
      [&] { resampler_for(run, ratio)(silence(1, {}), {.device = run.options.batch.device}); });
  return run_signal_jobs(plan, run.options,
                         [&](SignalJob& job) { return resample_file(run, job); });
}

}  // namespace

Command signal_resample() {
  const auto run = std::make_shared<ResampleRun>();
  const std::vector<Option> own = {
      positive_option("--rate", "HZ", "The new sample rate", run->rate),
      count_option("--up", "Or else, multiply the rate by this [1]", 1, run->up),
      count_option("--down", "And divide it by this [1]", 1, run->down),
      window_option("kaiser,5", run->window)};
  return {.name = "resample",
          .summary = "Change the sample rate",
          .arguments = "IN... OUT",
          .arguments_help = "A signal and its output, or signals and folders and an output folder",
          .options = joined({own, converting_options(run->options)}),
          .run = [run](const Arguments& paths) { return resample_files(*run, paths); }};
}

}  // namespace abreast::cli
