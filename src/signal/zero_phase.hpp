#pragma once

#include "signal/linear_filter.hpp"

namespace abreast::signal {

/// A cascade that runs forwards and then backwards, over a signal that is padded at both ends.
class ZeroPhase {
 public:
  ZeroPhase(const LinearFilter& filter, const Shape& shape, int axis, EdgePadding padtype,
            std::optional<Index> padlen);

  /// The target may be the source.
  void run(const Lines& source, const Lines& target, const Launch& launch) const;

 private:
  Cascade cascade_;
  Extension extension_;
  Index padding_;
  std::vector<double> steady_states_;
};

}  // namespace abreast::signal
