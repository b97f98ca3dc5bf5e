#pragma once

#include <algorithm>
#include <filesystem>
#include <new>
#include <string_view>

#include "core/fail.hpp"

namespace abreast {

/// Keeps a message on one line, whatever a file or its name put in it.
inline std::string without_control_characters(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' '; }, '?');
  return text;
}

/// Runs `work`, and starts the message of any error with the operation and the file.
template <class Work>
auto naming_file(std::string_view operation, const std::filesystem::path& path, Work work) {
  const auto named = [&](ErrorKind kind, std::string_view reason) {
    return Error(kind, without_control_characters(
                           fmt::format("{}: '{}': {}", operation, path.native(), reason)));
  };
  try {
    if (path.native().find('\0') != std::string::npos) {
      fail(ErrorKind::value, "the name holds a null character");
    }
    return work();
  } catch (const Error& error) {
    throw named(error.kind(), error.what());
  } catch (const std::bad_alloc&) {
    throw named(ErrorKind::memory, "out of memory");
  }
}

}  // namespace abreast
