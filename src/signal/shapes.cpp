#include "signal/shapes.hpp"

#include <functional>
#include <numeric>

#include "core/fail.hpp"

namespace abreast::signal {

int resolve_axis(int axis, int rank) {
  if (rank == 0) fail(ErrorKind::value, "the signal is a scalar; it needs at least one axis");
  if (axis < -rank || axis >= rank) {
    fail(ErrorKind::value, "axis is {}; allowed are {} to {}", axis, -rank, rank - 1);
  }
  return axis < 0 ? axis + rank : axis;
}

void check_same_channels(const Shape& block, const Shape& channels, const Shape& before) {
  if (channels == before) return;
  fail(ErrorKind::value, "block has shape {}; it needs the channels of those before, {}",
       block.str(), before.str());
}

Index product(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), Index{1}, std::multiplies<>());
}

Extents with_extent(const Extents& extents, int axis, Index extent) {
  Extents result = extents;
  result[axis] = extent;
  return result;
}

Extents with_axis(const Extents& extents, int axis, Index extent) {
  Extents result(std::span(extents.begin(), axis));
  result.push_back(extent);
  for (int index = axis; index < extents.size(); ++index) result.push_back(extents[index]);
  return result;
}

Extents without_axis(const Extents& extents, int axis) {
  Extents result(std::span(extents.begin(), axis));
  for (int index = axis + 1; index < extents.size(); ++index) result.push_back(extents[index]);
  return result;
}

View with_axis_last(const View& view, int axis) {
  const auto moved = [&](const Extents& extents) {
    return with_axis(without_axis(extents, axis), view.rank() - 1, extents[axis]);
  };
  return {view.data(), view.dtype(), moved(view.shape()), moved(view.strides()), view.device()};
}

View flipped(const View& view, int axis) {
  const Index stride = view.strides()[axis];
  const Index last = std::max<Index>(view.shape()[axis] - 1, 0);
  return {static_cast<const std::byte*>(view.data()) + last * stride, view.dtype(), view.shape(),
          with_extent(view.strides(), axis, -stride), view.device()};
}

std::optional<Shape> broadcast_shape(const Shape& a, const Shape& b) {
  if (a.size() < b.size()) return broadcast_shape(b, a);
  Shape result = a;
  for (int axis = 0; axis < b.size(); ++axis) {
    Index& extent = result[a.size() - b.size() + axis];
    if (extent == 1) extent = b[axis];
    if (extent != b[axis] && b[axis] != 1) return std::nullopt;
  }
  return result;
}

View broadcast_to(const View& view, const Shape& shape) {
  Strides strides = shape;
  for (int axis = 0; axis < shape.size(); ++axis) {
    const int own = axis - shape.size() + view.rank();
    strides[axis] = own >= 0 && view.shape()[own] == shape[axis] ? view.strides()[own] : 0;
  }
  return {view.data(), view.dtype(), shape, strides, view.device()};
}

}  // namespace abreast::signal
