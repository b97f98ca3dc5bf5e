#pragma once

#include "abreast/signal/correlate.hpp"
#include "core/launch.hpp"

namespace abreast::signal {

/// Convolution along all axes, from index `first` of the full result. The arrays have one rank, and
/// are on the launch's device.
void convolve_grid(const View& signal, const View& kernel, const MutableView& target,
                   const Extents& first, Method method, const Launch& launch);

}  // namespace abreast::signal
