// When `*.png` or `day*/scan.png` matches two files, the shell passes on just what `IN OUT` looks
// like, and the second picture would be lost. Running a command again must still replace its own
// earlier output.
#pragma once

#include "cli/file_plan.hpp"

namespace abreast::cli {

/// Whether a pattern matches these two paths and no others of their extensions.
bool one_wildcard_matches(const FilePair& pair);

/// Whether the same holds for all of `sources` and `output`, as folders whose names start alike.
/// Without that, every `in/ out/` would count.
bool one_wildcard_matches_folders(std::span<const std::string> sources,
                                  const std::filesystem::path& output);

/// Whether the output exists, and is not known to have been made from the input.
bool would_replace_other_work(const FilePair& pair);

/// Notes the input in an extended attribute of the output, if the file system has them.
void remember_source(const FilePair& pair);

}  // namespace abreast::cli
