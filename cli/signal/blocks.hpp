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

/// Joins each block to the frames before it that a window of `length` still reaches.
class Overlap {
 public:
  /// `before` is what precedes the first block.
  Overlap(Array before, std::int64_t length) : history_(std::move(before)), length_(length) {}

  Array extend(const View& block) {
    Array stretch = last_frames(history_, block, frames_in(history_) + frames_in(block));
    history_ = last_frames(history_, block, length_ - 1);
    return stretch;
  }

 private:
  Array history_;
  std::int64_t length_;
};

/// `numbers`, of any type but without gaps, as a column with the precision of the floats `like`.
Array column_of(const View& numbers, DType like);

/// Calls `use(Real{})` with the type of the real numbers in `dtype`, which is floating.
template <class Use>
auto with_precision(DType dtype, const Use& use) {
  return dtype == DType::float32 || dtype == DType::complex64 ? use(float{}) : use(double{});
}

}  // namespace abreast::cli
