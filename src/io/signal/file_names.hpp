// What the name of a signal file says.
#pragma once

#include <filesystem>

#include "abreast/io/signal.hpp"

namespace abreast::io {

inline constexpr std::string_view known_signal_extensions =
    ".wav, .flac, .sigmf-meta, .npy, .raw or a raw type such as .cf32, .cs16 or .cu8";

/// The samples beside a .sigmf-meta file.
std::filesystem::path sigmf_data_path(std::filesystem::path metadata_path);

}  // namespace abreast::io
