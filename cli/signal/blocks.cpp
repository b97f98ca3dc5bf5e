#include "cli/signal/blocks.hpp"

#include <algorithm>

#include "core/real_types.hpp"
#include "core/views.hpp"

namespace abreast::cli {

std::int64_t block_frames(const io::SignalInfo& info) {
  constexpr std::int64_t block_bytes = 4 << 20;
  return std::max<std::int64_t>(block_bytes / size_of(info.dtype()) / info.channels, 1);
}

MutableView reversed(const MutableView& block) {
  const std::int64_t last = std::max<std::int64_t>(frames_in(block) - 1, 0);
  Strides strides = block.strides();
  strides[0] = -strides[0];
  return {slice(block, 0, last, last).data(), block.dtype(), block.shape(), strides};
}

Array last_frames(const View& first, const View& second, std::int64_t count) {
  const std::int64_t late = std::min(count, frames_in(second));
  const std::int64_t early = std::min(count - late, frames_in(first));
  Array joined = Array::empty({early + late, second.shape()[1]}, second.dtype());
  copy(slice(first, 0, frames_in(first) - early, frames_in(first)), slice(joined, 0, 0, early));
  copy(slice(second, 0, frames_in(second) - late, frames_in(second)),
       slice(joined, 0, early, early + late));
  return joined;
}

Array column_of(const View& numbers, DType like) {
  return with_precision(like, [&]<class Real>(Real) {
    const bool has_pairs = is_complex(numbers.dtype());
    Array column = Array::empty({numbers.size(), 1},
                                has_pairs ? dtype_of<std::complex<Real>>() : dtype_of<Real>());
    const auto convert = [&]<class T>(T) {
      std::copy_n(static_cast<const T*>(numbers.data()), numbers.bytes() / sizeof(T),
                  static_cast<Real*>(column.data()));
    };
    has_pairs ? with_precision(numbers.dtype(), convert) : with_real_type(numbers.dtype(), convert);
    return column;
  });
}

Array silence(std::int64_t frames, const io::SignalInfo& info) {
  Array zeros = Array::empty({frames, info.channels}, info.dtype());
  std::fill_n(static_cast<std::byte*>(zeros.data()), zeros.bytes(), std::byte{});
  return zeros;
}

}  // namespace abreast::cli
