// All that the command prints. Safe to call from any thread.
#pragma once

#include <string>
#include <string_view>

namespace abreast::cli {

/// Without control characters, which a name could use to break a line or to drive the terminal.
std::string printable(std::string text);

/// To standard output; throws if that fails.
void print(std::string_view text);

/// One line to standard error.
void print_error(std::string_view message);

/// The same, for what is amiss with a file though the work goes on.
void print_warning(std::string_view file, std::string_view message);

/// Replaces the status line if standard error is a terminal. Empty text removes it.
void show_status(std::string_view text);

}  // namespace abreast::cli
