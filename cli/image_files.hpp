#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "abreast/core/view.hpp"
#include "cli/file_plan.hpp"

namespace abreast::cli {

extern const FileKind image_files;

/// An option that names a picture to write.
Option picture_option(std::string name, std::string help, std::filesystem::path& path);

/// Writes under a `WritingOutput`.
void write_picture(const std::filesystem::path& path, std::span<const View> pages);

}  // namespace abreast::cli
