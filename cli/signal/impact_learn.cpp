// `learn` and `compare`, which report alike on a recording and a material.
#include <strings.h>

#include <memory>

#include "cli/errors.hpp"
#include "cli/image_files.hpp"
#include "cli/signal/impact.hpp"
#include "cli/signal/impact_comparison.hpp"
#include "cli/signal/options.hpp"
#include "cli/terminal.hpp"
#include "cli/termination.hpp"

namespace abreast::cli {
namespace {

namespace fs = std::filesystem;

/// A recording is held whole, so this bounds the memory.
constexpr std::int64_t max_recording_samples = 1 << 26;

struct RecordingRun {
  io::SignalReadOptions read;
  fs::path plot;
  int modes = signal::max_modes;
  bool json = false;
};

io::Signal read_recording(const fs::path& path, const io::SignalReadOptions& options) {
  io::SignalReader reader(path, options);
  const io::SignalInfo& info = reader.info();
  if (!info.fs) throw Failure("'{}' states no sample rate; give --fs", path.native());
  if (info.frames > max_recording_samples / info.channels) {
    throw Failure("'{}' has more than {} samples; cut the hit out first", path.native(),
                  max_recording_samples);
  }
  for (const std::string& note : reader.notes()) print_warning(path.native(), note);
  return {reader.read(info.frames), info, reader.notes()};
}

/// A material replaces only a material: any other file there is more likely a slip.
void check_material_path(const fs::path& path) {
  if (::strcasecmp(path.extension().c_str(), ".json") != 0) {
    throw UsageError("'{}' must end in .json, since it is the material to write", path.native());
  }
  std::error_code error;
  if (fs::file_size(path, error) == 0 || error) return;
  try {
    signal::Material::load(path);
  } catch (const Error&) {
    throw UsageError("'{}' exists and is not a material; choose another name", path.native());
  }
}

void check_paths(const RecordingRun& run, const Arguments& paths) {
  if (paths.size() != 2) {
    throw UsageError("one recording and one material are required: RECORDING MATERIAL");
  }
  if (!run.plot.empty()) protect_inputs(std::vector<fs::path>{paths[0], paths[1]}, {&run.plot, 1});
}

int report(const RecordingRun& run, const Arguments& paths, const io::Signal& recording,
           const signal::Material& material) {
  const double fs = *recording.info.fs;
  const ImpactComparison comparison(recording.samples, fs, material);
  if (!run.plot.empty()) {
    comparison.draw(run.plot, fmt::format("{} and {}", fs::path(paths[0]).filename().native(),
                                          fs::path(paths[1]).filename().native()));
  }
  const std::vector<double> seconds = {comparison.hit().begin / fs, comparison.hit().end / fs};
  const std::int64_t modes = std::ssize(material.coefficients().modes);
  if (run.json) {
    print_json({{"recording", paths[0]},
                {"material", paths[1]},
                {"hit_seconds", seconds},
                {"modes", modes},
                {"spectral_distance_db", comparison.spectral_distance()},
                {"warnings", recording.notes}});
  } else {
    print(fmt::format(
        "{}: {} modes; its spectrum is {:.1f} dB from the hit at {:.3f} to {:.3f} s\n",
        printable(paths[1]), modes, comparison.spectral_distance(), seconds[0], seconds[1]));
  }
  return 0;
}

int learn(const RecordingRun& run, const Arguments& paths) {
  check_paths(run, paths);
  if (run.modes > signal::max_modes) {
    throw UsageError("--modes is {}; allowed are 0 to {}", run.modes, signal::max_modes);
  }
  check_material_path(paths[1]);
  const io::Signal recording = read_recording(paths[0], run.read);
  const auto material = signal::Material::learn(recording.samples, {*recording.info.fs, run.modes});
  {
    const WritingOutput writing;
    material.save(paths[1]);
  }
  return report(run, paths, recording, material);
}

int compare(const RecordingRun& run, const Arguments& paths) {
  check_paths(run, paths);
  const signal::Material material = material_named(paths[1]);
  return report(run, paths, read_recording(paths[0], run.read), material);
}

std::vector<Option> report_options(RecordingRun& run) {
  return joined({{picture_option("--plot", "Draw the two spectra side by side", run.plot)},
                 reading_options(run.read),
                 {flag("--json", "Print the report as JSON", run.json)}});
}

}  // namespace

Command impact_learn() {
  const auto run = std::make_shared<RecordingRun>();
  const std::string help = fmt::format("The most resonances to keep [{}]", run->modes);
  return {.name = "learn",
          .summary = "Make a material from a recorded hit",
          .arguments = "RECORDING MATERIAL",
          .arguments_help = "The sound, and the .json file to write",
          .options = joined({{count_option("--modes", help, 0, run->modes)}, report_options(*run)}),
          .run = [run](const Arguments& paths) { return learn(*run, paths); }};
}

Command impact_compare() {
  const auto run = std::make_shared<RecordingRun>();
  return {.name = "compare",
          .summary = "Measure how near a material comes to a recorded hit",
          .arguments = "RECORDING MATERIAL",
          .arguments_help = fmt::format("The sound, and {}", material_help),
          .options = report_options(*run),
          .run = [run](const Arguments& paths) { return compare(*run, paths); }};
}

}  // namespace abreast::cli
