#pragma once

#include "abreast/signal/lpc.hpp"
#include "signal/lines.hpp"

namespace abreast::signal {

struct LpcPlan {
  Lines frames;
  int order;
  LpcMethod method;
  void* a;  ///< Row-major, of doubles or their complex type.
  double* gain;
};

}  // namespace abreast::signal
