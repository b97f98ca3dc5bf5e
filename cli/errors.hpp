#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

#include "abreast/core/error.hpp"

namespace abreast::cli {

/// The command line itself is wrong, whatever the files hold: exit status 2.
class UsageError : public std::runtime_error {
 public:
  template <class... Args>
  explicit UsageError(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// Any other error: exit status 1.
class Failure : public std::runtime_error {
 public:
  template <class... Args>
  explicit Failure(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// Runs `work`, in which a value that the library refuses can only have come from an option.
template <class Work>
auto blaming_usage(Work work) {
  try {
    return work();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::value) throw;
    throw UsageError("{}", error.what());
  }
}

}  // namespace abreast::cli
