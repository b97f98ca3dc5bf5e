#include "shape/pyramid.hpp"

#include "core/target.hpp"

namespace abreast::shape {
namespace {

Raster raster_of(const View& gray) {
  Raster raster{.data = static_cast<std::byte*>(const_cast<void*>(gray.data())),
                .dtype = gray.dtype(),
                .channels = 1,
                .items = 1,
                .height = gray.shape()[0],
                .width = gray.shape()[1],
                .item_stride = 0,
                .row_stride = gray.strides()[0],
                .pixel_stride = gray.strides()[1],
                .channel_stride = 0,
                .is_packed = false,
                .is_aligned = false};
  note_packing(raster);
  return raster;
}

}  // namespace

Pyramid::Pyramid(const Array& gray, int levels, bool is_axial, const Launch& launch) : gray_(gray) {
  plan_.levels = levels;
  plan_.images[0] = raster_of(gray);
  if (!plan_.images[0].is_packed) {
    gray_ = copy_to(gray, launch.device, launch.stream);
    plan_.images[0] = raster_of(gray_);
  }

  // Rows end on whole vectors, and start on cache lines.
  constexpr Index line = 16;
  Index image_at[max_levels] = {};
  Index field_at[max_levels] = {};
  Index words = line;
  for (int level = 0; level < levels; ++level) {
    Raster& image = plan_.images[level];
    if (level > 0) {
      image = plan_.images[level - 1];
      image.width = ceil_div(image.width, 2);
      image.height = ceil_div(image.height, 2);
      image = packed_raster(nullptr, DType::float32, 1, image, round_up(image.width, line) * 4);
      image_at[level] = words;
      words += image.item_stride / 4;
    }
    // An odd number of lines keeps the rows of a window in different sets of the cache.
    const Index pitch = (ceil_div(image.width + 2 * Field::margin, line) | 1) * line;
    plan_.fields[level] = {nullptr, static_cast<int>(image.width), static_cast<int>(image.height),
                           static_cast<int>(pitch), is_axial};
    field_at[level] = words + line + Field::margin * pitch;
    words = field_at[level] + (image.height + Field::margin) * pitch;
  }
  memory_.emplace(words * 4, launch.device, launch.stream);
  for (int level = 0; level < levels; ++level) {
    if (level > 0) plan_.images[level].data = memory_->data() + image_at[level] * 4;
    plan_.fields[level].words = memory_->data<std::int32_t>() + field_at[level];
  }
  dispatch(plan_, launch);
}

}  // namespace abreast::shape
