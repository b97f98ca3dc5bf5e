#include "signal/convolve_grid.hpp"

#include <algorithm>

#include "core/views.hpp"
#include "signal/convolve_lines.hpp"
#include "signal/fft/convolution.hpp"
#include "signal/shapes.hpp"
#include "signal/transfer.hpp"
#include "signal/types.hpp"

namespace abreast::signal {
namespace {

/// Adds up a convolution along `axis` for each line of the kernel.
class LineByLine {
 public:
  LineByLine(const LineConvolution& along, int axis, const Extents& first, const Launch& launch)
      : along_(along), axis_(axis), first_(first), launch_(launch) {}

  void add(const View& signal, const View& kernel, const MutableView& target,
           int across = 0) const {
    if (across == axis_) return add(signal, kernel, target, across + 1);
    if (across == target.rank()) {
      launch_.poll();
      const Array part =
          Array::empty(target.shape(), target.dtype(), launch_.device, launch_.stream);
      along_.run(signal, kernel, part, axis_, launch_);
      return add_to(Lines::of(target, across - 1), Lines::of(part, across - 1), 1, launch_);
    }
    for (Index index = 0; index < kernel.shape()[across]; ++index) {
      const Index shift = index - first_[across];
      const Index begin = std::max<Index>(shift, 0);
      const Index end = std::min(shift + signal.shape()[across], target.shape()[across]);
      if (begin >= end) continue;
      add(slice(signal, across, begin - shift, end - shift),
          slice(kernel, across, index, index + 1), slice(target, across, begin, end), across + 1);
    }
  }

 private:
  const LineConvolution& along_;
  int axis_;
  const Extents& first_;
  const Launch& launch_;
};

MutableView part_of(MutableView view, const Extents& first, const Shape& shape) {
  for (int axis = 0; axis < shape.size(); ++axis)
    view = slice(view, axis, first[axis], first[axis] + shape[axis]);
  return view;
}

Lines as_one_line(const Array& array) {
  return Lines::of(
      {array.data(), array.dtype(), {array.size()}, {size_of(array.dtype())}, array.device()}, 0);
}

/// With all axes but the first padded to the full result's, the arrays convolve as single lines.
/// False if a value is not finite, since it would reach across the padding.
bool convolve_as_one_line(const View& signal, const View& kernel, const MutableView& target,
                          const Extents& first, const Launch& launch) {
  const int last = target.rank() - 1;
  Shape full = signal.shape();
  Extents origin;
  for (int axis = 0; axis <= last; ++axis) {
    full[axis] += kernel.shape()[axis] - 1;
    origin.push_back(0);
  }
  const auto rows_like = [&](const View& view) {
    const DType dtype = float_type(is_single(target.dtype()), is_complex(view.dtype()));
    return Array::empty(with_extent(full, 0, view.shape()[0]), dtype, launch.device, launch.stream);
  };
  const auto padded = [&](const View& view) {
    Array rows = rows_like(view);
    clear(as_one_line(rows), launch);
    transfer(Lines::of(view, last), Lines::of(part_of(rows, origin, view.shape()), last), launch);
    return rows;
  };
  const Array result = rows_like(target);
  const Array flags =
      convolve_by_fft(as_one_line(padded(signal)), as_one_line(padded(kernel)), as_one_line(result),
                      first[0] * (result.size() / result.shape()[0]), launch);
  unsigned damage[2];
  copy(flags, MutableView(damage, {2}), launch.stream);
  if (damage[0] != 0 || damage[1] != 0) return false;
  transfer(Lines::of(part_of(result, with_extent(first, 0, 0), target.shape()), last),
           Lines::of(target, last), launch);
  return true;
}

}  // namespace

void convolve_grid(const View& signal, const View& kernel, const MutableView& target,
                   const Extents& first, Method method, const Launch& launch) {
  int axis = 0;
  for (int other = 1; other < kernel.rank(); ++other) {
    if (kernel.shape()[other] >= kernel.shape()[axis]) axis = other;
  }
  const Index length = kernel.shape()[axis];
  const LineConvolution along(signal.shape()[axis], length, first[axis], target.shape()[axis],
                              is_complex(kernel.dtype()), method);
  // Roughly what one long transform costs, in passes over the result.
  constexpr Index most_lines = 6;
  const bool prefers_one_line =
      method == Method::fft || (method == Method::automatic && kernel.size() > most_lines * length);
  if (prefers_one_line && convolve_as_one_line(signal, kernel, target, first, launch)) return;
  clear(Lines::of(target, target.rank() - 1), launch);
  const Array taps =
      along.lays_out_taps() ? copy_to(kernel, Device::cpu(), launch.stream) : borrowed(kernel);
  LineByLine(along, axis, first, launch).add(signal, taps, target);
}

}  // namespace abreast::signal
