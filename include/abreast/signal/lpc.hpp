// Linear prediction, computed in double precision on the CPU wherever the signal lives.
#pragma once

#include <string_view>

#include "abreast/core.hpp"

namespace abreast::signal {

enum class LpcMethod {
  burg,            ///< Least forward and backward error. Sharp peaks, even from short frames.
  autocorrelation  ///< The Yule-Walker equations. It takes zeros outside the frame, so taper it.
};

LpcMethod parse_lpc_method(std::string_view name);

struct LpcOptions {
  int order = 0;  ///< Less than the length of a frame, and at most `max_order`.
  int axis = -1;
  LpcMethod method = LpcMethod::burg;
};

/// The filter `gain / a`, which gives white noise of variance 1 a frame's spectrum. Both have the
/// signal's other axes and then one more, which is how `lfilter` takes a filter for each channel.
struct AllPole {
  Array a;     ///< (..., order + 1), starting with 1: float64, or complex128 for a complex signal.
  Array gain;  ///< (..., 1), float64: the RMS of the prediction's error.
};

/// Fits a stable filter to each frame along `axis`. Silence gives a gain of 0, and a frame with a
/// sample that is not finite gives NaN.
AllPole lpc(const View& x, const LpcOptions& options, const Execution& execution = {});

}  // namespace abreast::signal
