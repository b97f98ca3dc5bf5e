#pragma once

#include <cstdint>
#include <filesystem>

#include "core/file/bytes.hpp"
#include "core/file/descriptor.hpp"

namespace abreast {

[[noreturn]] void fail_truncated();

/// Fills `target`, or reports that the file is truncated.
void read_exactly(int descriptor, std::int64_t offset, MutableBytes target);

/// A regular file. It is read, not mapped: a mapped file that shrinks kills the process.
class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path);

  std::int64_t size() const { return size_; }
  int descriptor() const { return descriptor_.number(); }
  void read(std::int64_t offset, MutableBytes target) const {
    read_exactly(descriptor(), offset, target);
  }
  /// Up to `count` bytes from the start.
  Array head(std::int64_t count) const;
  Array contents() const { return head(size_); }

 private:
  Descriptor descriptor_;
  std::int64_t size_ = 0;
};

}  // namespace abreast
