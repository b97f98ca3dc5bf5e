#include "cli/wildcard_guard.hpp"

#include <sys/xattr.h>

#include <algorithm>
#include <set>
#include <utility>

namespace abreast::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* source_attribute = "user.abreast.source";

/// The input as seen from the output's folder, which holds when both are moved.
std::string source_of(const FilePair& pair) {
  std::error_code ignored;
  return fs::relative(pair.input, fs::absolute(pair.output, ignored).parent_path(), ignored);
}

std::vector<std::string> names_in(const fs::path& path) {
  std::vector<std::string> names(path.begin(), path.end());
  std::erase(names, "");  // After a final slash.
  return names;
}

/// The narrowest pattern for some names: what they all start with, *, and what they all end with.
class Pattern {
 public:
  explicit Pattern(const std::set<std::string>& names) : start_(*names.begin()), end_(start_) {
    for (const std::string& name : names) {
      start_.erase(std::ranges::mismatch(start_, name).in1, start_.end());
      end_.erase(
          end_.begin(),
          std::mismatch(end_.rbegin(), end_.rend(), name.rbegin(), name.rend()).first.base());
    }
  }

  bool has_start() const { return !start_.empty(); }
  bool matches(const std::string& name) const {
    return name.starts_with(start_) && name.ends_with(end_) &&
           name.starts_with('.') == start_.starts_with('.');
  }

 private:
  std::string start_;
  std::string end_;
};

/// For each step down the paths, the names that they have there. Empty if their depths differ.
std::vector<std::set<std::string>> steps_of(const std::set<fs::path>& paths) {
  std::vector<std::set<std::string>> steps(names_in(*paths.begin()).size());
  for (const fs::path& path : paths) {
    const std::vector<std::string> names = names_in(path);
    if (names.size() != steps.size()) return {};
    for (std::size_t i = 0; i < names.size(); ++i) steps[i].insert(names[i]);
  }
  return steps;
}

/// All that exists and fits the narrowest pattern for `paths`.
std::set<fs::path> expansion_of(const std::set<fs::path>& paths) {
  std::error_code ignored;
  std::set<fs::path> found = {""};
  for (const std::set<std::string>& names : steps_of(paths)) {
    const Pattern pattern(names);
    for (const fs::path& folder : std::exchange(found, {})) {
      if (names.size() == 1) {
        found.insert(folder / *names.begin());
        continue;
      }
      for (const fs::path& entry : fs::directory_iterator("." / folder, ignored)) {
        if (pattern.matches(entry.filename())) found.insert(folder / entry.filename());
      }
    }
  }
  std::erase_if(found, [&](const fs::path& path) { return !fs::exists(path, ignored); });
  return found;
}

}  // namespace

bool one_wildcard_matches(const FilePair& pair) {
  std::error_code ignored;
  if (pair.input == pair.output || !fs::exists(pair.output, ignored)) return false;
  const std::set paths = {pair.input, pair.output};
  std::set<fs::path> found = expansion_of(paths);
  // `*.png *.jpg` does the same harm as `*`.
  std::erase_if(found, [&](const fs::path& path) {
    return path.extension() != pair.input.extension() &&
           path.extension() != pair.output.extension();
  });
  return found == paths;
}

bool one_wildcard_matches_folders(std::span<const std::string> sources, const fs::path& output) {
  const auto without_slash = [](const fs::path& path) { return (path / "").parent_path(); };
  std::set paths = {without_slash(output)};
  std::ranges::transform(sources, std::inserter(paths, paths.end()), without_slash);
  const auto start_alike = [](const auto& names) { return Pattern(names).has_start(); };
  if (paths.size() < 2 || !std::ranges::all_of(steps_of(paths), start_alike)) return false;
  std::set<fs::path> found = expansion_of(paths);
  std::error_code ignored;
  std::erase_if(found, [&](const fs::path& path) { return !fs::is_directory(path, ignored); });
  return found == paths;
}

bool would_replace_other_work(const FilePair& pair) {
  std::error_code ignored;
  const std::string expected = source_of(pair);
  std::string noted(expected.size(), '\0');
  ::getxattr(pair.output.c_str(), source_attribute, noted.data(), noted.size());
  return fs::exists(pair.output, ignored) && noted != expected;
}

void remember_source(const FilePair& pair) {
  // No wildcard gives paths of different depths.
  if (steps_of({pair.input, pair.output}).empty()) return;
  const std::string source = source_of(pair);
  ::setxattr(pair.output.c_str(), source_attribute, source.data(), source.size(), 0);
}

}  // namespace abreast::cli
