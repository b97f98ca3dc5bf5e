// Convolution and correlation. Both arrays are signals here, so the result has the wider of their
// types. It lives where the first lives; the second may be on any device.
#pragma once

#include <optional>
#include <string_view>

#include "abreast/core.hpp"

namespace abreast::signal {

enum class Mode {
  full,  ///< Wherever the two overlap.
  same,  ///< The middle of that, as large as the first.
  valid  ///< Where one lies wholly within the other.
};

enum class Method { automatic, direct, fft };

Mode parse_mode(std::string_view name);
/// "auto", "direct" or "fft".
Method parse_method(std::string_view name);

struct ConvolveOptions {
  View in2;
  Mode mode = Mode::full;
  Method method = Method::automatic;
  /// Without it the two have one rank, and all axes are convolved. With it only this axis of the
  /// first is, against the same axis of the second or its only one; the other axes broadcast.
  std::optional<int> axis = {};
};

Array convolve(const View& in1, const ConvolveOptions& options, const Execution& execution = {});

/// Convolves with the second array reversed and conjugated.
Array correlate(const View& in1, const ConvolveOptions& options, const Execution& execution = {});

struct NormalizedCorrelateOptions {
  View pattern;  ///< One axis, no longer than the signal.
  int axis = -1;
};

/// Pearson's coefficient of the pattern and each stretch of the signal that it fits: entry i is for
/// the stretch that starts at i. It is 0 where the stretch is flat, and complex if either is.
Array normalized_correlate(const View& x, const NormalizedCorrelateOptions& options,
                           const Execution& execution = {});

struct PearsonOptions {
  std::optional<View> y = {};  ///< Other series of the same length. By default, `x` again.
  int axis = -1;
};

/// Pearson's coefficient of every series of `x` with every one of `y`. Each has two axes, or one
/// for a single series; the result has the other axis of `x`, then that of `y`. A flat series gives
/// NaN, as in NumPy.
Array pearson(const View& x, const PearsonOptions& options = {}, const Execution& execution = {});

}  // namespace abreast::signal
