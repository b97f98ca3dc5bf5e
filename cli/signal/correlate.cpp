#include "abreast/signal/correlate.hpp"

#include <cmath>
#include <memory>
#include <numbers>

#include "cli/errors.hpp"
#include "cli/signal/blocks.hpp"
#include "cli/signal/commands.hpp"
#include "cli/signal/envelope.hpp"
#include "cli/signal/job.hpp"
#include "cli/signal/pattern.hpp"
#include "cli/signal/peaks.hpp"
#include "cli/signal/plan.hpp"
#include "cli/terminal.hpp"

namespace abreast::cli {
namespace {

struct CorrelateRun {
  SignalOptions options;
  AnalysisOutputs outputs;
  std::string pattern;
  bool normalized = false;
  std::optional<signal::Mode> mode;
  int peaks = 5;
  std::optional<int> distance;
};

/// The zeros around a recording, with which every mode is the valid part of a correlation.
struct Margins {
  std::int64_t before = 0;
  std::int64_t after = 0;
};

Margins margins_for(const CorrelateRun& run, std::int64_t pattern_frames) {
  switch (run.mode.value_or(run.normalized ? signal::Mode::valid : signal::Mode::full)) {
    case signal::Mode::full: return {pattern_frames - 1, pattern_frames - 1};
    case signal::Mode::same: return {pattern_frames / 2, (pattern_frames - 1) / 2};
    default: return {};
  }
}

/// What is kept of a correlation as it passes.
class Findings {
 public:
  Findings(const io::SignalInfo& result, std::int64_t first_lag, const PeakFinder& finder,
           bool is_plotted)
      : is_complex_(result.is_complex),
        fs_(result.fs),
        first_lag_(first_lag),
        next_lag_(first_lag),
        finders_(result.channels, finder),
        envelopes_(is_plotted ? std::min(result.channels, most_plotted_channels) : 0,
                   Envelope(result.frames)) {}

  void add(const Array& block) {
    with_precision(block.dtype(), [&]<class Real>(Real) {
      is_complex_ ? scan<std::complex<Real>>(block) : scan<Real>(block);
    });
    next_lag_ += frames_in(block);
  }

  bool has_nan() const { return has_nan_; }

  Chart chart() const {
    const double step = 1 / fs_.value_or(1);
    Chart chart = {
        .x_label = fs_ ? "start of the pattern, seconds" : "start of the pattern, samples",
        .y_includes = {0}};
    for (int channel = 0; channel < std::ssize(envelopes_); ++channel) {
      const std::string name = series_name(is_complex_ ? "magnitude" : "correlation", channel,
                                           static_cast<int>(finders_.size()));
      chart.series.push_back(envelopes_[channel].series(name, first_lag_ * step, step));
    }
    return chart;
  }

  FileResult report(const SignalJob& job) {
    std::vector<JsonRecord> records;
    std::string rows;
    for (std::int64_t channel = 0; channel < std::ssize(finders_); ++channel) {
      for (const Peak& peak : finders_[channel].finish()) {
        const double score = is_complex_ ? std::abs(peak.value) : peak.value.real();
        const double phase = std::arg(peak.value) * 180 / std::numbers::pi;
        JsonRecord& record =
            records.emplace_back(JsonRecord{{"channel", channel}, {"sample", peak.index}});
        if (fs_) record.emplace_back("time", peak.index / *fs_);
        record.emplace_back("score", score);
        if (is_complex_) record.emplace_back("phase", phase);
        rows += row(channel, peak.index,
                    fmt::format("{:.{}f}", peak.index / fs_.value_or(1), time_digits()),
                    fmt::format("{:.6g}", score), fmt::format("{:.1f}", phase));
      }
    }
    const std::string title = fmt::format("{}: {} peak{}\n", printable(job.pair().input),
                                          records.size(), records.size() == 1 ? "" : "s");
    const std::string head = row("channel", "sample", "seconds", "score", "phase");
    return job.result({{"peaks", records}}, records.empty() ? title : title + head + rows);
  }

 private:
  template <class T>
  void scan(const Array& block) {
    const std::int64_t channels = std::ssize(finders_);
    for (std::int64_t channel = 0; channel < channels; ++channel) {
      const T* values = static_cast<const T*>(block.data()) + channel;
      PeakFinder& finder = finders_[channel];
      for (std::int64_t i = 0, frames = frames_in(block); i < frames; ++i) {
        const std::complex<double> value = values[i * channels];
        const double power = value.real() * value.real() + value.imag() * value.imag();
        if (power <= finder.threshold()) continue;
        has_nan_ = has_nan_ || std::isnan(power);
        finder.add({next_lag_ + i, power, value});
      }
      for (std::int64_t i = 0; channel < std::ssize(envelopes_) && i < frames_in(block); ++i) {
        const std::complex<double> value = values[i * channels];
        envelopes_[channel].add(is_complex_ ? std::sqrt(std::norm(value)) : value.real());
      }
    }
  }

  /// Enough to tell one sample from the next.
  int time_digits() const {
    return std::max(static_cast<int>(std::ceil(std::log10(fs_.value_or(1)))), 0) + 1;
  }

  std::string row(const auto& channel, const auto& sample, std::string_view seconds,
                  std::string_view score, std::string_view phase) const {
    return fmt::format("{}{:>13}{}{:>14}{}\n",
                       finders_.size() > 1 ? fmt::format("{:>9}", channel) : "", sample,
                       fs_ ? fmt::format("{:>16}", seconds) : "", score,
                       is_complex_ ? fmt::format("{:>8}", phase) : "");
  }

  bool is_complex_;
  std::optional<double> fs_;
  std::int64_t first_lag_;
  std::int64_t next_lag_;
  bool has_nan_ = false;
  std::vector<PeakFinder> finders_;
  std::vector<Envelope> envelopes_;
};

/// A correlation is a new signal: in floating point, and without the recording's metadata.
io::SignalInfo result_info(const io::SignalInfo& recording, const Pattern& pattern,
                           Margins margins) {
  const std::int64_t frames =
      margins.before + recording.frames + margins.after - pattern.frames() + 1;
  if (recording.frames == 0 || frames < 1) {
    throw Failure("it has {} frames, fewer than the pattern's {}", recording.frames,
                  pattern.frames());
  }
  return {.frames = frames,
          .channels = recording.channels,
          .fs = recording.fs,
          .sample_format = io::info_of(silence(0, recording)).sample_format,
          .is_complex = recording.is_complex || pattern.is_complex(),
          .metadata = {.axis = recording.metadata.axis}};
}

FileResult correlate_file(const CorrelateRun& run, const Pattern& pattern, const AnalysisPlan& plan,
                          SignalJob& job) {
  pattern.check_fits(job.info());
  const Margins margins = margins_for(run, pattern.frames());
  const io::SignalInfo result = result_info(job.info(), pattern, margins);
  const PeakFinder finder(run.peaks, run.distance ? *run.distance - 1 : pattern.frames() - 1);
  Findings findings(result, -margins.before, finder, run.outputs.plot.has_value());
  if (run.outputs.output) job.start_output(result);

  Overlap overlap(silence(margins.before, job.info()), pattern.frames());
  const auto take = [&](const Array& block) {
    const Array stretch = overlap.extend(block);
    if (frames_in(stretch) < pattern.frames()) return;
    const Array correlation = pattern.correlate(stretch, run.normalized, job.execution());
    findings.add(correlation);
    if (run.outputs.output) job.write(correlation);
  };
  job.for_each_block(std::max(block_frames(job.info()), 4 * pattern.frames()), take);
  take(silence(margins.after, job.info()));

  if (run.outputs.output) job.finish_output();
  if (findings.has_nan()) job.note("part of the correlation is NaN, and has no peaks");
  if (run.outputs.plot) {
    write_charts(plan.plots.at(job.pair().input),
                 fmt::format("{} of {}", run.normalized ? "Normalised correlation" : "Correlation",
                             job.pair().input.filename().native()),
                 {{findings.chart()}});
  }
  return findings.report(job);
}

int correlate_files(const CorrelateRun& run, const Arguments& paths) {
  if (run.normalized && run.mode.value_or(signal::Mode::valid) != signal::Mode::valid) {
    throw UsageError("with --normalized, --mode is always valid");
  }
  if (run.pattern.empty()) throw UsageError("--pattern is empty");
  const std::filesystem::path pattern_file = io::main_file_of(run.pattern);
  const AnalysisPlan plan =
      plan_analysis(paths, run.outputs, signal_files, std::span(&pattern_file, 1));
  const Pattern pattern(run.pattern, run.options.read);
  create_output_folder(plan.plot_folder);
  return run_signal_jobs(plan.files, run.options,
                         [&](SignalJob& job) { return correlate_file(run, pattern, plan, job); });
}

}  // namespace

Command signal_correlate() {
  const auto run = std::make_shared<CorrelateRun>();
  const std::vector<Option> own = {
      required(option("--pattern", "FILE", "What to look for: a signal, a text file or numbers",
                      run->pattern)),
      flag("--normalized", "Score by Pearson's coefficient, which ignores loudness",
           run->normalized),
      {"--mode", "NAME", "full, same or valid [full; valid if normalized]",
       [&mode = run->mode](const std::string& text) { mode = signal::parse_mode(text); }},
      count_option("--peaks", fmt::format("How many to report for each channel [{}]", run->peaks),
                   0, run->peaks),
      count_option("--distance", "The fewest samples between peaks [the pattern's length]", 1,
                   run->distance)};
  return {.name = "correlate",
          .summary = "Find a pattern in recordings",
          .arguments = "IN...",
          .arguments_help = "Signals and folders to search",
          .options = joined({own,
                             analysis_options("the correlation", run->outputs),
                             {sample_format_option("float32 or float64", run->options.write)},
                             reading_options(run->options.read),
                             device_options(run->options.batch.device),
                             {flag("--json", "Print the peaks as JSON", run->options.batch.json)}}),
          .run = [run](const Arguments& paths) { return correlate_files(*run, paths); }};
}

}  // namespace abreast::cli
