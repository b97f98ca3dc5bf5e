// What `abreast signal correlate` looks for, and its correlation with a stretch of a recording.
#pragma once

#include "abreast/io/signal.hpp"

namespace abreast::cli {

class Pattern {
 public:
  /// `value` names a signal file or a text file, or holds the numbers.
  /// `options` are those of the recordings.
  Pattern(const std::string& value, const io::SignalReadOptions& options);

  std::int64_t frames() const { return samples_.shape()[0]; }
  bool is_complex() const { return abreast::is_complex(samples_.dtype()); }

  /// Throws if the pattern's rate or channels are not those of the recording.
  void check_fits(const io::SignalInfo& recording) const;

  /// One frame for each place where the pattern lies wholly within `stretch`.
  Array correlate(const View& stretch, bool normalized, const Execution& execution) const;

 private:
  Array samples_;  ///< (frames, channels).
  std::optional<double> fs_;
};

}  // namespace abreast::cli
