#pragma once

#include <filesystem>

#include "core/file/bytes.hpp"
#include "core/file/descriptor.hpp"

namespace abreast {

/// A temporary file that takes the place of `path` on `commit`, and otherwise vanishes.
/// A symbolic link is followed, and a file that is replaced passes on its permissions.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  int descriptor() const { return descriptor_.number(); }
  void write(Bytes bytes) const;
  /// Leaves the place of the next `write` alone.
  void write_at(std::int64_t offset, Bytes bytes) const;
  /// Reports late write errors, so that several files can be known whole before any is committed.
  void close() { descriptor_.close(); }
  void commit();

 private:
  std::filesystem::path target_;
  std::filesystem::path temporary_;
  Descriptor descriptor_;
};

}  // namespace abreast
