#include "core/file/output_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <random>
#include <tuple>

namespace abreast {
namespace {

namespace fs = std::filesystem;

/// The file that `path` leads to, which need not exist yet.
fs::path writable_target(fs::path path) {
  struct stat status = {};
  if (::stat(path.c_str(), &status) == 0) {
    if (!S_ISREG(status.st_mode)) fail(ErrorKind::io, "exists and is not a regular file");
    // A rename would replace even a write-protected file.
    if (::access(path.c_str(), W_OK) != 0) fail_with_errno();
  } else if (errno != ENOENT) {
    fail_with_errno();
  }
  for (;;) {
    std::error_code not_a_link;
    const fs::path next = fs::read_symlink(path, not_a_link);
    if (not_a_link) return path;
    path = path.parent_path() / next;
  }
}

/// In the same folder, since a rename cannot cross file systems.
fs::path temporary_beside(const fs::path& target) {
  std::random_device random;
  return target.parent_path() / fmt::format(".abreast-{:08x}{:08x}.tmp", random(), random());
}

}  // namespace

OutputFile::OutputFile(const fs::path& path)
    : target_(writable_target(path)),
      temporary_(temporary_beside(target_)),
      descriptor_(::open(temporary_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE)) {
  struct stat old = {};
  if (::stat(target_.c_str(), &old) != 0) return;
  // Only root may give a file away, and some file systems have no permissions: both may fail.
  if (::fchown(descriptor(), old.st_uid, old.st_gid) != 0) {
    std::ignore = ::fchown(descriptor(), static_cast<uid_t>(-1), old.st_gid);
  }
  ::fchmod(descriptor(), old.st_mode & ACCESSPERMS);
}

OutputFile::~OutputFile() {
  if (!temporary_.empty()) ::unlink(temporary_.c_str());
}

void OutputFile::write(Bytes bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(::write(descriptor(), bytes.data(), bytes.size()));
    if (count < 0) fail_with_errno();
    bytes = bytes.subspan(count);
  }
}

void OutputFile::write_at(std::int64_t offset, Bytes bytes) const {
  while (!bytes.empty()) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(::pwrite(descriptor(), bytes.data(), bytes.size(), offset));
    if (count < 0) fail_with_errno();
    offset += count;
    bytes = bytes.subspan(count);
  }
}

void OutputFile::commit() {
  close();
  if (::rename(temporary_.c_str(), target_.c_str()) != 0) fail_with_errno();
  temporary_.clear();
}

}  // namespace abreast
