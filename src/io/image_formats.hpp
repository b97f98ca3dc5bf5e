// Which extension means which format, and what each can hold.
#pragma once

#include <string_view>

#include "abreast/io.hpp"

namespace abreast::io {

struct FileType {
  std::string_view extension;
  ImageFormat format;
  int sample_bytes;  ///< Holds unsigned samples up to this size, or with 0 every real type.
  std::string_view channel_counts;  ///< As digits; empty for all.
  std::int64_t max_side;
  bool suggested = true;  ///< Whether error messages offer it.
};

/// The type that the extension of `path` stands for, or an error that lists the known ones.
const FileType& file_type_for(const std::filesystem::path& path);

/// Refuses an image that `type` would not hold exactly, and names the types that would.
void require_holds(const FileType& type, const View& image);

}  // namespace abreast::io
