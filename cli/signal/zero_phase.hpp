#pragma once

#include "cli/signal/block_filter.hpp"
#include "cli/signal/job.hpp"

namespace abreast::cli {

struct EdgeOptions {
  std::optional<signal::EdgePadding> padtype;
  std::optional<int> padlen;
};

/// `sosfiltfilt`, or SciPy's `filtfilt`, from the job's input to its started output. The signal
/// waits in a temporary file beside that.
void filter_both_ways(SignalJob& job, const Coefficients& coefficients, const EdgeOptions& edges);

}  // namespace abreast::cli
