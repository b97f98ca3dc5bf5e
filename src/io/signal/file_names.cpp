#include "io/signal/file_names.hpp"

#include <algorithm>
#include <cctype>
#include <map>

#include "io/signal/sample_format.hpp"

namespace abreast::io {
namespace {

namespace fs = std::filesystem;

/// In lower case, without the dot.
std::string extension_of(const fs::path& path) {
  std::string extension = path.extension();
  std::ranges::transform(extension, extension.begin(),
                         [](unsigned char c) { return std::tolower(c); });
  return extension.erase(0, 1);
}

/// Keeps the case of the extension, as a file system that knows only upper case would.
fs::path sigmf_sibling(fs::path path, const char* lower, const char* upper) {
  return path.replace_extension(path.extension().native().starts_with(".SIGMF") ? upper : lower);
}

}  // namespace

std::optional<RawType> raw_type_for(const fs::path& path) {
  // GNU Radio's and UHD's names.
  static const std::map<std::string, std::string> aliases = {
      {"cfile", "cf32"}, {"fc32", "cf32"}, {"fc64", "cf64"}, {"sc16", "cs16"}, {"sc8", "cs8"}};
  const std::string extension = extension_of(path);
  if (aliases.contains(extension)) return find_raw_type(aliases.at(extension));
  // As an extension, .rf64 is a kind of WAV.
  return extension == "rf64" ? std::nullopt : find_raw_type(extension);
}

std::optional<SignalFormat> signal_format_for(const fs::path& path) {
  using enum SignalFormat;
  static const std::map<std::string, SignalFormat> formats = {
      {"wav", wav},          {"rf64", wav},         {"bwf", wav}, {"flac", flac},
      {"sigmf-meta", sigmf}, {"sigmf-data", sigmf}, {"npy", npy}, {"raw", raw},
      {"iq", raw},           {"pcm", raw},          {"bin", raw}, {"dat", raw}};
  if (const auto found = formats.find(extension_of(path)); found != formats.end()) {
    return found->second;
  }
  return raw_type_for(path) ? std::optional(raw) : std::nullopt;
}

fs::path main_file_of(const fs::path& path) {
  if (extension_of(path) == "sigmf-data") return sigmf_sibling(path, ".sigmf-meta", ".SIGMF-META");
  const fs::path completed = path.native() + ".sigmf-meta";
  std::error_code ignored;
  return !fs::exists(path, ignored) && !signal_format_for(path) && fs::exists(completed, ignored)
             ? completed
             : path;
}

fs::path sigmf_data_path(fs::path metadata_path) {
  return sigmf_sibling(std::move(metadata_path), ".sigmf-data", ".SIGMF-DATA");
}

}  // namespace abreast::io
