#include <numeric>

#include "core/fail.hpp"
#include "io/signal/sigmf_metadata.hpp"
#include "io/signal/wav_metadata.hpp"

namespace abreast::io {

SignalInfo resampled(SignalInfo info, std::int64_t up, std::int64_t down) {
  if (up < 1 || down < 1) {
    fail(ErrorKind::value, "resampled: up is {} and down is {}; both must be 1 or more", up, down);
  }
  if (up == down) return info;
  const std::int64_t common = std::gcd(up, down);
  const RateChange change = {up / common, down / common};
  if (change.ceil(info.frames) > INT64_MAX) {
    fail(ErrorKind::value, "resampled: {} frames times {}/{} are too many", info.frames, up, down);
  }
  info.frames = static_cast<std::int64_t>(change.ceil(info.frames));
  if (info.fs)
    *info.fs = *info.fs * static_cast<double>(change.up) / static_cast<double>(change.down);
  resample_wav_chunks(info.metadata, change);
  if (!info.metadata.sigmf.empty()) {
    info.metadata.sigmf =
        named("resampled", [&] { return resampled_sigmf(info.metadata.sigmf, change); });
  }
  return info;
}

}  // namespace abreast::io
