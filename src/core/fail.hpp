#pragma once

#include <fmt/core.h>

#include <string_view>
#include <utility>

#include "abreast/core/error.hpp"

namespace abreast {

/// Throws an `Error`. By convention: "operation: argument is value; what is allowed".
template <class... Args>
[[noreturn]] void fail(ErrorKind kind, fmt::format_string<Args...> format, Args&&... args) {
  throw Error(kind, fmt::format(format, std::forward<Args>(args)...));
}

/// Runs `body`, and puts the operation's name before the message of any error.
template <class Body>
auto named(std::string_view operation, const Body& body) {
  try {
    return body();
  } catch (const Error& error) {
    fail(error.kind(), "{}: {}", operation, error.what());
  }
}

}  // namespace abreast
