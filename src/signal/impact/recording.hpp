#pragma once

#include <vector>

#include "abreast/signal/impact.hpp"

namespace abreast::signal::impact {

/// The mean of the channels, in fractions of full scale, without any offset from 0.
std::vector<double> read_recording(const View& recording, Stream stream);

HitSpan find_hit(std::span<const double> samples, double fs);

}  // namespace abreast::signal::impact
