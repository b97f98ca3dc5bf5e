#pragma once

#include <optional>

#include "abreast/signal/resample.hpp"
#include "signal/bank.hpp"
#include "signal/call.hpp"

namespace abreast::signal {

/// The checked ratio and filter of `resample_poly`.
struct Resampler::Prepared {
  Prepared(Index up_factor, Index down_factor, const ResamplingFilter& filter, Stream stream);

  /// With one filter for each channel, unless it is shared.
  Prepared for_channels(const Shape& channels) const;
  /// Refers to this.
  Fir fir() const;
  DType result_type(DType signal) const;
  /// For a signal of `length` samples.
  Index result_count(Index length) const;

  Index up;
  Index down;
  Window window;
  std::optional<TapBank> taps;
};

using RateChange = Resampler::Prepared;

void check_factors(Index up, Index down);
/// (length * up + extra) / down, rounded down. Throws if that is too large for an array.
Index scaled_length(Index length, Index up, Index extra, Index down);
TapBank read_taps(std::string_view argument, const View& taps, double gain, Stream stream);
Recipe fir_recipe(const Fir& fir, const Shape& shape, DType dtype);

}  // namespace abreast::signal
