#pragma once

#include "abreast/signal/resample.hpp"
#include "core/launch.hpp"
#include "signal/lines.hpp"

namespace abreast::signal {

constexpr bool is_background(Extension extension) { return extension >= Extension::mean; }

/// The mean, median, maximum or minimum of each channel, as a column on the launch's device.
/// Complex values are ordered by their real parts first. Computed on the host.
Array background_of(const Lines& lines, Extension statistic, const Launch& launch);

}  // namespace abreast::signal
