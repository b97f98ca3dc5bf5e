#include "cli/file_plan.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "cli/errors.hpp"
#include "cli/wildcard_guard.hpp"

namespace abreast::cli {
namespace {

namespace fs = std::filesystem;

/// Never throws: a path that cannot be examined is reported when its turn comes.
fs::file_status status_of(const fs::path& path) {
  std::error_code ignored;
  return fs::status(path, ignored);
}

/// The same for every name of a file, through links or "..".
fs::path resolved(const fs::path& path) {
  if (path.empty()) throw UsageError("a path is empty");
  std::error_code error;
  // Twice, since ".." can lead from a folder that is yet to be made back to one with links.
  const fs::path real =
      fs::weakly_canonical(fs::weakly_canonical(fs::absolute(path), error), error);
  return error ? path : real;
}

void append_folder(std::vector<fs::path>& inputs, const fs::path& folder, const FileKind& kind) {
  std::error_code error;
  std::set<fs::path> sorted;
  for (const fs::path& path : fs::directory_iterator(folder, error)) {
    const bool is_hidden = path.filename().native().starts_with('.');
    if (!is_hidden && kind.has_known_extension(path) && !fs::is_directory(status_of(path))) {
      sorted.insert(path);
    }
  }
  if (error) throw Failure("'{}': {}", folder.native(), error.message());
  if (sorted.empty()) {
    throw Failure("the folder '{}' has no {} files", folder.native(), kind.extensions);
  }
  inputs.insert(inputs.end(), sorted.begin(), sorted.end());
}

void refuse_replacing(std::span<const fs::path> inputs, std::span<const fs::path> outputs,
                      std::string_view way_out) {
  std::set<fs::path> files;
  for (const fs::path& input : inputs) files.insert(resolved(input));
  for (const fs::path& output : outputs) {
    if (!files.contains(resolved(output))) continue;
    throw UsageError("the input '{}' would be replaced; {}", output.native(), way_out);
  }
}

void refuse_clashes(const std::vector<FilePair>& files, const PlanOptions& options) {
  std::vector<fs::path> inputs;
  std::vector<fs::path> outputs;
  std::map<fs::path, const FilePair*> writers;
  for (const FilePair& pair : files) {
    const auto [earlier, is_new] = writers.emplace(resolved(pair.output), &pair);
    if (!is_new) {
      throw UsageError("'{}' and '{}' would both be written to '{}'",
                       earlier->second->input.native(), pair.input.native(), pair.output.native());
    }
    inputs.push_back(pair.input);
    outputs.push_back(pair.output);
  }
  if (!options.picture_format.empty()) {
    protect_inputs(inputs, outputs);
  } else if (!options.overwrite) {
    refuse_replacing(inputs, outputs, "choose another output, or add --overwrite");
  }
}

/// For a pair that a wildcard may have led to.
void refuse_second_input(const FilePair& pair) {
  if (!would_replace_other_work(pair)) return;
  throw UsageError(
      "'{}' exists and may be a second input, matched by a wildcard; add an output folder, or "
      "--overwrite to replace it",
      pair.output.native());
}

FilePlan plan_folder(std::span<const std::string> sources, const fs::path& folder,
                     const FileKind& kind, const PlanOptions& options) {
  const fs::file_status status = status_of(folder);
  if (!fs::is_directory(status) && (fs::exists(status) || kind.has_known_extension(folder))) {
    throw UsageError("with several inputs the output must be a folder, not '{}'", folder.native());
  }
  if (!options.format.empty() &&
      (options.format.find('/') != std::string::npos ||
       !kind.has_known_extension(fs::path("name").replace_extension(options.format)))) {
    throw UsageError("--format is '{}'; allowed are {}", options.format, kind.extensions);
  }

  const std::string& format = options.format.empty() ? options.picture_format : options.format;
  FilePlan plan = {.files = {}, .output_folder = folder};
  for (const fs::path& input : list_inputs(sources, kind)) {
    fs::path output = folder / input.filename();
    if (!format.empty()) output.replace_extension(format);
    plan.files.push_back({input, output});
  }
  refuse_clashes(plan.files, options);
  if (!options.overwrite && one_wildcard_matches_folders(sources, folder)) {
    std::ranges::for_each(plan.files, refuse_second_input);
  }
  return plan;
}

FilePlan plan_one_file(const FilePair& pair, const FileKind& kind, const PlanOptions& options) {
  if (!kind.has_known_extension(pair.output)) {
    // More likely a mistyped input folder than a wrong output.
    if (!fs::exists(status_of(pair.input))) {
      throw Failure("'{}': No such file or directory", pair.input.native());
    }
    throw UsageError("the output '{}' must end in {}, or in / to name a folder",
                     pair.output.native(), kind.extensions);
  }
  if (!options.format.empty()) {
    throw UsageError("--format is for an output folder; the name '{}' gives its own format",
                     pair.output.native());
  }
  if (options.reads_part || !options.picture_format.empty()) refuse_clashes({pair}, options);
  if (!options.overwrite && one_wildcard_matches(pair)) refuse_second_input(pair);
  return {.files = {pair}, .output_folder = {}};
}

}  // namespace

std::vector<fs::path> list_inputs(std::span<const std::string> sources, const FileKind& kind) {
  std::vector<fs::path> inputs;
  for (const fs::path source : sources) {
    if (fs::is_directory(status_of(source))) {
      append_folder(inputs, source, kind);
    } else {
      inputs.push_back(source);
    }
  }
  return inputs;
}

void protect_inputs(std::span<const fs::path> inputs, std::span<const fs::path> outputs) {
  refuse_replacing(inputs, outputs, "choose another output");
}

FilePlan plan_files(const Arguments& paths, const FileKind& kind, const PlanOptions& options) {
  if (paths.size() < 2) throw UsageError("an input and an output are required: IN... OUT");
  if (std::ranges::count(paths, "") > 0) throw UsageError("a path is empty");
  const fs::path output = paths.back();
  const bool looks_like_folder =
      options.picture_format.empty() ? !output.has_filename() : !output.has_extension();
  if (paths.size() > 2 || fs::is_directory(status_of(paths[0])) ||
      fs::is_directory(status_of(output)) || looks_like_folder) {
    return plan_folder(std::span(paths).first(paths.size() - 1), output, kind, options);
  }
  return plan_one_file({paths[0], output}, kind, options);
}

}  // namespace abreast::cli
