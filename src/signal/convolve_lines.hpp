#pragma once

#include "abreast/signal/correlate.hpp"
#include "core/launch.hpp"
#include "core/portable.hpp"

namespace abreast::signal {

/// Convolution along one axis. The three arrays have one rank, and the other axes of the signal and
/// the kernel broadcast to the target's.
class LineConvolution {
 public:
  /// For `count` results from `first` of the full convolution.
  LineConvolution(Index signal_length, Index kernel_length, Index first, Index count,
                  bool is_complex, Method method);

  /// For one real line.
  double cpu_ns() const { return cpu_ns_; }
  /// The signal and target are on the launch's device, and so is the kernel unless `lays_out_taps`.
  void run(const View& signal, const View& kernel, const MutableView& target, int axis,
           const Launch& launch) const;
  bool is_direct() const { return error_reach_ == 0; }
  /// Which is done on the host.
  bool lays_out_taps() const { return is_direct() && !is_few_lags_; }
  /// How far beyond the kernel a sample's rounding errors may spread.
  Index error_reach() const { return error_reach_; }

 private:
  Index first_;
  bool is_few_lags_;
  Index error_reach_ = 0;
  double cpu_ns_;
};

}  // namespace abreast::signal
