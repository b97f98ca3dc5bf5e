// What each kind of file can hold of a signal.
#pragma once

#include "abreast/io/signal.hpp"

namespace abreast::io {

struct FittedSignal {
  SignalFormat format;
  SignalInfo info;  ///< As the file will have it.
  std::vector<std::string> notes;
  /// Set if the samples are counts that must be scaled: the format whose range is full scale.
  std::optional<SampleFormat> full_scale = {};
};

/// Refuses what would make the file untrue, and notes what is only left out.
FittedSignal fit_to_file(const std::filesystem::path& path, const SignalInfo& info,
                         const SignalWriteOptions& options);

}  // namespace abreast::io
