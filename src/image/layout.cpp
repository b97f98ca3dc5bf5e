#include "image/layout.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "core/fail.hpp"

namespace abreast::image {

Layout Layout::of(const Shape& shape, int channel_axis) {
  const int rank = shape.size();
  if (rank < 2 || rank > 4) {
    fail(ErrorKind::value, "image has shape {}; allowed are (H, W), (H, W, C) and (N, H, W, C)",
         shape.str());
  }
  if (rank == 2) {
    if (channel_axis == -1) return {};
    fail(ErrorKind::value, "channel_axis is {}; an image of shape {} has no channel axis",
         channel_axis, shape.str());
  }
  if (channel_axis < -rank || channel_axis >= rank) {
    fail(ErrorKind::value, "channel_axis is {}; shape {} allows {} to {}", channel_axis,
         shape.str(), -rank, rank - 1);
  }
  const int channel = channel_axis < 0 ? channel_axis + rank : channel_axis;
  if (shape[channel] < 1 || shape[channel] > max_channels) {
    fail(ErrorKind::value,
         "image has shape {}, with {} channels on channel_axis {}; allowed are 1 to {} (a batch of "
         "grey images is (N, H, W, 1))",
         shape.str(), shape[channel], channel_axis, max_channels);
  }
  const auto other = [&](int place) { return place < channel ? place : place + 1; };
  return {rank == 4 ? other(0) : absent, other(rank - 3), other(rank - 2), channel};
}

Raster Layout::raster(const View& view) const {
  const auto extent = [&](int axis) { return axis == absent ? 1 : view.shape()[axis]; };
  const auto stride = [&](int axis) { return extent(axis) == 1 ? 0 : view.strides()[axis]; };
  Raster raster{.data = static_cast<std::byte*>(const_cast<void*>(view.data())),
                .dtype = view.dtype(),
                .channels = static_cast<int>(extent(channel)),
                .items = extent(item),
                .height = extent(y),
                .width = extent(x),
                .item_stride = stride(item),
                .row_stride = stride(y),
                .pixel_stride = stride(x),
                .channel_stride = stride(channel),
                .is_packed = false,
                .is_aligned = false};
  note_packing(raster);
  return raster;
}

LaidOutShape with_one_channel(const Shape& shape, const Layout& layout) {
  if (layout.item == Layout::absent) return {{shape[layout.y], shape[layout.x]}, {}};
  LaidOutShape result{shape, layout};
  result.shape[layout.channel] = 1;
  return result;
}

Raster channel_of(Raster raster, int channel) {
  raster.data += raster.offset(0, channel);
  raster.channels = 1;
  note_packing(raster);
  return raster;
}

void treat_planes_as_items(RasterJob& job, int targets) {
  const auto all = [&](const auto& holds) {
    return holds(job.source) && std::ranges::all_of(std::span(job.targets, targets), holds);
  };
  const bool has_planes = job.source.channels > 1 && !job.source.is_packed &&
                          job.source.pixel_stride == size_of(job.source.dtype);
  const auto planes_are_evenly_spaced = [](const Raster& raster) {
    return raster.items == 1 || raster.item_stride == raster.channels * raster.channel_stride;
  };
  if (!has_planes || !all(planes_are_evenly_spaced)) return;
  const auto convert = [](Raster& raster) {
    raster.items *= std::exchange(raster.channels, 1);
    raster.item_stride = raster.channel_stride;
    note_packing(raster);
  };
  convert(job.source);
  std::ranges::for_each(std::span(job.targets, targets), convert);
}

}  // namespace abreast::image
