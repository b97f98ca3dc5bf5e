#include "cli/terminal.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <mutex>
#include <string>
#include <system_error>

namespace abreast::cli {
namespace {

std::mutex status_mutex;
std::string status;

/// Writes `lines` in place of the status line, and `new_status` below them.
void redraw(std::string_view lines, std::string new_status) {
  const std::string text = (status.empty() ? "" : "\r\x1B[K") + std::string(lines) + new_status;
  std::fputs(text.c_str(), stderr);
  status = std::move(new_status);
}

}  // namespace

std::string printable(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' '; }, '?');
  return text;
}

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
  }
}

void print_error(std::string_view message) {
  const std::string line = printable("abreast: " + std::string(message));
  const std::lock_guard lock(status_mutex);
  redraw(line + '\n', status);
}

void print_warning(std::string_view file, std::string_view message) {
  print_error("warning: '" + std::string(file) + "': " + std::string(message));
}

void show_status(std::string_view text) {
  if (::isatty(STDERR_FILENO) == 0) return;
  const std::lock_guard lock(status_mutex);
  redraw("", std::string(text));
}

}  // namespace abreast::cli
