#include "signal/rate_change.hpp"

#include <numeric>

#include "core/fail.hpp"
#include "signal/shapes.hpp"
#include "signal/types.hpp"

namespace abreast::signal {

void check_factors(Index up, Index down) {
  if (std::min(up, down) >= 1 && std::max(up, down) <= max_factor) return;
  fail(ErrorKind::value, "up and down are {} and {}; allowed are 1 to {}", up, down, max_factor);
}

Index scaled_length(Index length, Index up, Index extra, Index down) {
  const __int128 scaled = (static_cast<__int128>(length) * up + extra) / down;
  if (scaled > INT64_MAX / 64) {
    fail(ErrorKind::value, "{} samples times {} over {} are too many for an array", length, up,
         down);
  }
  return std::max<Index>(static_cast<Index>(scaled), 0);
}

TapBank read_taps(std::string_view argument, const View& taps, double gain, Stream stream) {
  if (taps.size() == 0 || taps.rank() == 0) {
    fail(ErrorKind::value, "{} has shape {}; it needs an axis of taps, and must not be empty",
         argument, taps.shape().str());
  }
  return TapBank(Coefficients::read(argument, taps, stream), gain);
}

Recipe fir_recipe(const Fir& fir, const Shape& shape, DType dtype) {
  double words = size_of(dtype) / static_cast<double>(sizeof(float));
  for (const Index extent : shape) words *= static_cast<double>(extent);
  const double ns = words * fir.cpu_ns_per_result();
  return {shape, dtype, ns, ns / 300};
}

RateChange::Prepared(Index up_factor, Index down_factor, const ResamplingFilter& filter,
                     Stream stream) {
  const Index common = std::min(up_factor, down_factor) >= 1 ? std::gcd(up_factor, down_factor) : 1;
  up = up_factor / common;
  down = down_factor / common;
  check_factors(up, down);
  if (up == down) {
    taps = TapBank({{1}, false, {1}});
  } else if (const View* given = std::get_if<View>(&filter)) {
    taps = read_taps("window", *given, static_cast<double>(up), stream);
  } else if (down > max_decimation * up) {
    fail(ErrorKind::value,
         "up and down are {} and {}; down may be at most {} times up, so resample in steps", up,
         down, max_decimation);
  } else {
    window = std::get<Window>(filter);
  }
}

RateChange RateChange::for_channels(const Shape& channels) const {
  RateChange own = *this;
  if (taps && !taps->is_shared()) own.taps = taps->for_channels("window", channels);
  return own;
}

Fir RateChange::fir() const {
  return taps ? taps->fir(up, down, (taps->length() - 1) / 2) : Fir::low_pass(up, down, window);
}

DType RateChange::result_type(DType signal) const {
  return filtered_type(signal, taps && taps->is_complex());
}

Index RateChange::result_count(Index length) const {
  return scaled_length(length, up, down - 1, down);
}

}  // namespace abreast::signal
