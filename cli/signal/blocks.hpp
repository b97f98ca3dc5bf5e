// Blocks of a signal: host arrays of (frames, channels).
#pragma once

#include "abreast/io/signal.hpp"

namespace abreast::cli {

/// How many frames make a block that is worth sharing among threads.
std::int64_t block_frames(const io::SignalInfo& info);

inline std::int64_t frames_in(const View& block) { return block.shape()[0]; }

/// Backwards in time.
MutableView reversed(const MutableView& block);

/// The last `count` frames of `first` followed by `second`, or all if there are fewer.
Array last_frames(const View& first, const View& second, std::int64_t count);

Array silence(std::int64_t frames, const io::SignalInfo& info);

/// Calls `use(Real{})` with the type of the real numbers in `dtype`, which is floating.
template <class Use>
auto with_precision(DType dtype, const Use& use) {
  return dtype == DType::float32 || dtype == DType::complex64 ? use(float{}) : use(double{});
}

}  // namespace abreast::cli
