#pragma once

#include <cstdint>
#include <vector>

#include "abreast/core.hpp"
#include "abreast/signal/window.hpp"

namespace abreast::signal {

struct SpectrumOptions {
  double fs = 1;       ///< The sample rate.
  int nperseg = 4096;  ///< Samples in a segment: a power of two from 16 to 2^20.
  Window window = {Window::Kind::hann};
  int axis = -1;
};

/// Welch's power spectral density of a signal that arrives in blocks, computed on the CPU. Segments
/// overlap by half and keep their mean. Samples after the last whole segment are left out, unless
/// there is no whole segment: then the window is fitted to them and they are padded with zeros.
class Spectrum {
 public:
  explicit Spectrum(const SpectrumOptions& options = {});

  /// Blocks may have any length and live anywhere, but have the same channels.
  void add(const View& block, const Execution& execution = {});

  /// float64, rising: from 0 to fs / 2, or for a complex signal from -fs / 2.
  Array frequencies() const;
  /// Power for each unit of frequency: float64, with frequencies at the signal's `axis`.
  Array density() const;
  /// How many whole segments there have been.
  std::int64_t segments() const { return segments_; }

 private:
  SpectrumOptions options_;
  bool is_started_ = false;
  Array pending_;
  std::vector<double> sums_;
  std::int64_t segments_ = 0;
};

}  // namespace abreast::signal
