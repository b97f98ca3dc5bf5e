#pragma once

#include "signal/iir/recursion.hpp"

namespace abreast::signal {

/// Runs each channel from start to end in double precision, one in each lane.
void run_serially(const Cascade& cascade, const RecursionJob& job, const Launch& launch);

/// Source and target have one type, and are complex if the cascade is.
struct SerialPlan {
  const Cascade& cascade;
  const RecursionJob& job;
};

}  // namespace abreast::signal
