#include "signal/lines.hpp"

#include "signal/types.hpp"

namespace abreast::signal {

Lines Lines::of(const View& view, int axis) {
  Lines lines;
  lines.data = static_cast<std::byte*>(const_cast<void*>(view.data()));
  lines.dtype = part_type(view.dtype());
  lines.value_bytes = size_of(lines.dtype);
  lines.parts = is_complex(view.dtype()) ? 2 : 1;
  lines.length = view.shape()[axis];
  lines.step = lines.length > 1 ? view.strides()[axis] : lines.value_bytes;
  lines.count = lines.parts;
  for (int index = view.rank() - 1; index >= 0; --index) {
    const Axis next{view.shape()[index], view.strides()[index]};
    if (index == axis || next.extent == 1) continue;
    lines.count *= next.extent;
    Axis* const last = lines.rank > 0 ? &lines.axes[lines.rank - 1] : nullptr;
    if (last != nullptr && last->extent * last->stride == next.stride) {
      last->extent *= next.extent;
    } else {
      lines.axes[lines.rank++] = next;
    }
  }
  return lines;
}

Lines Lines::cut(Index begin, Index end) const {
  Lines result = *this;
  result.data += begin * step;
  result.length = end - begin;
  return result;
}

Lines Lines::reversed() const {
  Lines result = *this;
  if (length > 0) result.data += (length - 1) * step;
  result.step = -step;
  return result;
}

Lines Lines::every(Index stride) const {
  Lines result = *this;
  result.length = ceil_div(length, stride);
  if (result.length > 1) result.step *= stride;
  return result;
}

Lines Lines::part(int index) const {
  Lines result = *this;
  result.data += index * Index{value_bytes};
  result.count = channels();
  result.parts = 1;
  return result;
}

}  // namespace abreast::signal
