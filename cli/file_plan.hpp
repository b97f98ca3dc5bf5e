// Turns IN... OUT into pairs of files, and refuses plans that would lose data.
#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "cli/command.hpp"

namespace abreast::cli {

/// The files that a command reads from a folder and can write.
struct FileKind {
  std::function<bool(const std::filesystem::path&)> has_known_extension;
  std::string extensions;  ///< For messages.
};

struct PlanOptions {
  std::string format;  ///< The extension of outputs in a folder; empty keeps each input's.
  bool overwrite = false;
  bool reads_part = false;  ///< An output will lack some of its input, such as the other pages.
  /// For outputs that only illustrate a result: their extension in a folder if there is no
  /// `format`. These never replace an input.
  std::string picture_format = {};
};

struct FilePair {
  std::filesystem::path input;
  std::filesystem::path output;
};

struct FilePlan {
  std::vector<FilePair> files;
  std::filesystem::path output_folder;  ///< Empty if OUT names a file. May not exist yet.
};

/// The files that `sources` name, with each folder standing for the files of `kind` in it.
std::vector<std::filesystem::path> list_inputs(std::span<const std::string> sources,
                                               const FileKind& kind);

/// Throws if an output is one of the inputs, under any name.
void protect_inputs(std::span<const std::filesystem::path> inputs,
                    std::span<const std::filesystem::path> outputs);

/// Changes nothing on disk.
FilePlan plan_files(const Arguments& paths, const FileKind& kind, const PlanOptions& options);

}  // namespace abreast::cli
