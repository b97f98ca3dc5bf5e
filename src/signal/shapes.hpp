// Shapes of signals and of their channels.
#pragma once

#include <optional>

#include "abreast/core.hpp"
#include "core/portable.hpp"

namespace abreast::signal {

/// Counts a negative `axis` from the end. Throws if there is no such axis.
int resolve_axis(int axis, int rank);

/// For the blocks of a stream.
void check_same_channels(const Shape& block, const Shape& channels, const Shape& before);

Index product(const Shape& shape);
Extents with_extent(const Extents& extents, int axis, Index extent);
Extents with_axis(const Extents& extents, int axis, Index extent);
Extents without_axis(const Extents& extents, int axis);

View with_axis_last(const View& view, int axis);
/// With the indices of `axis` in reverse.
View flipped(const View& view, int axis);

/// By NumPy's rules.
std::optional<Shape> broadcast_shape(const Shape& a, const Shape& b);
/// `shape` must be the `broadcast_shape` of itself and the view's.
View broadcast_to(const View& view, const Shape& shape);

}  // namespace abreast::signal
