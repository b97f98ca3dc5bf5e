// A few results of a convolution with a long kernel, which is read where it lies.
#pragma once

#include "signal/lines.hpp"

namespace abreast::signal {

/// From result `first` of the full convolution. The kernel is real, and has one channel or the
/// target's. All lines have one type, and the signal's values lie side by side.
struct LagPlan {
  Lines signal;
  Lines kernel;
  Lines target;
  Index first;
};

}  // namespace abreast::signal
