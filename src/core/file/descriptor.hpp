#pragma once

#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "core/fail.hpp"

namespace abreast {

[[noreturn]] inline void fail_with_errno() {
  fail(ErrorKind::io, "{}", std::generic_category().message(errno));
}

/// Owns the result of `open`, or reports why that failed.
class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {
    if (number < 0) fail_with_errno();
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (number_ >= 0) ::close(number_);
  }

  int number() const { return number_; }
  /// A network file system may report a failed write only here.
  void close() {
    if (number_ >= 0 && ::close(std::exchange(number_, -1)) != 0 && errno != EINTR) {
      fail_with_errno();
    }
  }

 private:
  int number_;
};

}  // namespace abreast
