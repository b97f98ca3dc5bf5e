#include "abreast/signal/spectrum.hpp"

#include <algorithm>
#include <cmath>
#include <memory>

#include "cli/errors.hpp"
#include "cli/signal/blocks.hpp"
#include "cli/signal/commands.hpp"
#include "cli/signal/job.hpp"
#include "cli/signal/plan.hpp"
#include "cli/signal/spectrum_report.hpp"
#include "cli/terminal.hpp"

namespace abreast::cli {
namespace {

struct SpectrumRun {
  SignalOptions options;
  AnalysisOutputs outputs;
  int nperseg = signal::SpectrumOptions().nperseg;
  std::optional<signal::Window> window;
  std::optional<double> center_frequency;
  int peaks = 5;
};

signal::Spectrum spectrum_for(const SpectrumRun& run, double fs) {
  signal::SpectrumOptions options = {.fs = fs, .nperseg = run.nperseg, .axis = 0};
  if (run.window) options.window = *run.window;
  return signal::Spectrum(options);
}

/// Real samples have no negative frequencies for a centre to lie between.
double center_of(const SpectrumRun& run, const SignalJob& job) {
  if (!run.center_frequency) {
    const io::SignalInfo& info = job.info();
    return info.is_complex && info.fs ? info.metadata.center_frequency.value_or(0) : 0;
  }
  job.fs_for("--center-frequency");
  return *run.center_frequency;
}

FileResult analyse_file(const SpectrumRun& run, const AnalysisPlan& plan, SignalJob& job) {
  if (job.info().frames == 0) throw Failure("it has no samples");
  const double center = center_of(run, job);
  signal::Spectrum spectrum = spectrum_for(run, job.info().fs.value_or(1));
  job.for_each_block(block_frames(job.info()),
                     [&](const Array& block) { spectrum.add(block, job.execution()); });

  Density density = {.frequencies = {},
                     .power = spectrum.density(),
                     .is_in_hertz = job.info().fs.has_value(),
                     .center = center};
  const Array offsets = spectrum.frequencies();
  for (const double offset :
       std::span(static_cast<const double*>(offsets.data()), offsets.size())) {
    density.frequencies.push_back(center + offset);
  }
  for (int channel = 0; channel < density.channels(); ++channel) {
    if (std::isfinite(density.at(0, channel))) continue;
    throw Failure(
        "channel {} has samples that are NaN, infinite or too large, so it has no spectrum",
        channel);
  }

  const std::filesystem::path& input = job.pair().input;
  if (run.outputs.output) write_density(job.pair().output, density);
  if (run.outputs.plot) {
    draw_density(plan.plots.at(input), "Spectrum of " + input.filename().native(), density);
  }
  const SpectralPeaks peaks = highest_peaks(density, run.peaks);
  const std::size_t count = peaks.records.size();
  return job.result(
      {{"segments", spectrum.segments()}, {"center_frequency", center}, {"peaks", peaks.records}},
      fmt::format("{}: {} peak{}\n{}", printable(input), count, count == 1 ? "" : "s",
                  peaks.table));
}

int analyse_files(const SpectrumRun& run, const Arguments& paths) {
  const AnalysisPlan plan = plan_analysis(paths, run.outputs, density_files, {});
  if (run.options.batch.device.is_gpu()) {
    throw UsageError("a spectrum is computed on the CPU; --device may be auto or cpu");
  }
  blaming_usage([&] { spectrum_for(run, 1); });
  create_output_folder(plan.plot_folder);
  return run_signal_jobs(plan.files, run.options,
                         [&](SignalJob& job) { return analyse_file(run, plan, job); });
}

}  // namespace

Command signal_spectrum() {
  const auto run = std::make_shared<SpectrumRun>();
  const std::vector<Option> own = {
      option("--nperseg", "N",
             fmt::format("Samples in a segment, a power of two [{}]", run->nperseg), run->nperseg),
      window_option("hann", run->window),
      {"--center-frequency", "HZ", "Added to the frequencies [that of a complex SigMF recording]",
       [&center = run->center_frequency](const std::string& text) {
         center = to_number(text);
         if (!center) throw UsageError("'{}' is not a number such as 433.92e6", text);
       }},
      count_option("--peaks", fmt::format("How many to report for each channel [{}]", run->peaks),
                   0, run->peaks)};
  return {.name = "spectrum",
          .summary = "Measure the power at each frequency",
          .arguments = "IN...",
          .arguments_help = "Signals and folders",
          .options = joined({own,
                             analysis_options("the density", run->outputs),
                             reading_options(run->options.read),
                             device_options(run->options.batch.device),
                             {flag("--json", "Print the peaks as JSON", run->options.batch.json)}}),
          .run = [run](const Arguments& paths) { return analyse_files(*run, paths); }};
}

}  // namespace abreast::cli
