#include "cli/signal/plan.hpp"

#include <algorithm>

#include "abreast/io/signal.hpp"
#include "cli/errors.hpp"
#include "cli/image_files.hpp"

namespace abreast::cli {
namespace {

namespace fs = std::filesystem;

bool is_sigmf(const fs::path& path) {
  return io::signal_format_for(path) == io::SignalFormat::sigmf;
}

/// Names each recording once, though a wildcard matches both of its files.
Arguments main_files(std::span<const std::string> sources) {
  Arguments files;
  for (const std::string& source : sources) {
    const std::string file = io::main_file_of(source);
    if (files.empty() || files.back() != file || !is_sigmf(file)) files.push_back(file);
  }
  return files;
}

std::string main_extension(const std::string& format) {
  const std::string extension = fs::path("name").replace_extension(format).extension();
  return extension == ".sigmf" || extension == ".sigmf-data" ? "sigmf-meta" : format;
}

std::string main_output(const std::string& output) {
  return is_sigmf(output) ? io::main_file_of(output).native() : output;
}

/// Outputs that an option names, which no wildcard can have slipped in.
FilePlan plan_named(const std::vector<fs::path>& inputs, const Arguments& sources,
                    const std::string& output, const FileKind& kind, PlanOptions options) {
  Arguments paths(inputs.begin(), inputs.end());
  std::error_code ignored;
  // A folder that holds one file still gets a folder.
  const bool needs_folder =
      fs::is_directory(sources.front(), ignored) && !kind.has_known_extension(output);
  paths.push_back(needs_folder && !output.empty() ? (fs::path(output) / "").native() : output);
  options.overwrite = true;
  return plan_files(paths, kind, options);
}

}  // namespace

const FileKind signal_files = {[](const fs::path& path) {
                                 return io::signal_format_for(path).has_value() &&
                                        io::main_file_of(path) == path;
                               },
                               ".wav, .flac, .sigmf-meta, .npy, .raw, .cf32, .cs16 or .cu8"};

FilePlan plan_signals(Arguments paths, PlanOptions options) {
  options.format = main_extension(options.format);
  if (paths.size() < 2) return plan_files(paths, signal_files, options);
  const fs::path output = paths.back();
  const fs::path last_source = paths[paths.size() - 2];
  if (is_sigmf(last_source) && is_sigmf(output) && last_source != output &&
      io::main_file_of(last_source) == io::main_file_of(output) && !options.overwrite) {
    throw UsageError("'{}' and '{}' are one recording; add an output, or --overwrite to replace it",
                     last_source.native(), output.native());
  }
  paths = main_files(std::span(paths).first(paths.size() - 1));
  std::error_code ignored;
  const bool is_bare_name = paths.size() == 1 && is_sigmf(paths[0]) && output.has_filename() &&
                            !output.has_extension() && !fs::is_directory(output, ignored);
  paths.push_back(is_bare_name ? output.native() + ".sigmf-meta" : main_output(output));
  return plan_files(paths, signal_files, options);
}

AnalysisPlan plan_analysis(const Arguments& sources, const AnalysisOutputs& outputs,
                           const FileKind& kind, std::span<const fs::path> other_inputs) {
  if (sources.empty()) throw UsageError("an input is required");
  if (const fs::path last = sources.back(); !io::signal_format_for(last)) {
    const bool is_picture = image_files.has_known_extension(last);
    if (is_picture || kind.has_known_extension(last)) {
      throw UsageError("'{}' is no signal; to write it, put {} before it", last.native(),
                       is_picture ? "--plot" : "--output");
    }
  }
  const std::vector<fs::path> inputs = list_inputs(main_files(sources), signal_files);
  AnalysisPlan plan;
  std::vector<fs::path> written;
  if (outputs.output) {
    plan.files = plan_named(inputs, sources, main_output(*outputs.output), kind,
                            {.format = main_extension(outputs.format), .picture_format = "npy"});
    std::ranges::transform(plan.files.files, std::back_inserter(written), &FilePair::output);
  } else {
    if (!outputs.format.empty()) throw UsageError("--format is for the folder of --output");
    for (const fs::path& input : inputs) plan.files.files.push_back({input, {}});
  }
  protect_inputs(other_inputs, written);
  if (outputs.plot) {
    const FilePlan plots = plan_named(inputs, sources, *outputs.plot, image_files,
                                      {.format = {}, .picture_format = "png"});
    plan.plot_folder = plots.output_folder;
    for (const FilePair& pair : plots.files) {
      protect_inputs(other_inputs, std::span(&pair.output, 1));
      plan.plots[pair.input] = pair.output;
    }
  }
  return plan;
}

std::vector<Option> analysis_options(std::string_view result, AnalysisOutputs& outputs) {
  return {option("--plot", "PICTURE", fmt::format("Draw {}, into a file or a folder", result),
                 outputs.plot),
          option("--output", "OUT", fmt::format("Write {}, into a file or a folder", result),
                 outputs.output),
          option("--format", "EXT", "The format of --output in a folder [npy]", outputs.format)};
}

}  // namespace abreast::cli
