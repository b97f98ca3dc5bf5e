// What each kind of file can hold of a signal.
#pragma once

#include "abreast/io/signal.hpp"

namespace abreast::io {

struct FittedSignal {
  SignalFormat format;
  SignalInfo info;  ///< As the file will have it.
  std::vector<std::string> notes;
};

/// Refuses what would make the file untrue, and notes what is only left out.
FittedSignal fit_to_file(const std::filesystem::path& path, const SignalInfo& info,
                         const SignalWriteOptions& options);

}  // namespace abreast::io
