#include "core/file/input_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>

namespace abreast {

void fail_truncated() { fail(ErrorKind::io, "the file is truncated"); }

// O_NONBLOCK keeps a named pipe from blocking before it can be refused.
InputFile::InputFile(const std::filesystem::path& path)
    : descriptor_(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  struct stat status = {};
  if (::fstat(descriptor(), &status) != 0) fail_with_errno();
  if (S_ISDIR(status.st_mode)) fail(ErrorKind::io, "is a folder, not a file");
  if (!S_ISREG(status.st_mode)) fail(ErrorKind::io, "is not a regular file");
  size_ = status.st_size;
}

void read_exactly(int descriptor, std::int64_t offset, MutableBytes target) {
  while (!target.empty()) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(::pread(descriptor, target.data(), target.size(), offset));
    if (count < 0) fail_with_errno();
    if (count == 0) fail_truncated();
    offset += count;
    target = target.subspan(count);
  }
}

Array InputFile::head(std::int64_t count) const {
  Array buffer = byte_buffer(std::min(count, size_));
  read(0, bytes_of(buffer));
  return buffer;
}

}  // namespace abreast
