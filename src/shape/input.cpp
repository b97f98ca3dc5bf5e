#include "shape/input.hpp"

#include "abreast/image.hpp"
#include "core/fail.hpp"
#include "schedules/raster.hpp"

namespace abreast::shape {

View with_channels_last(std::string_view argument, const View& image, int channel_axis) {
  const DType dtype = image.dtype();
  if (dtype != DType::uint8 && dtype != DType::uint16 && dtype != DType::float32) {
    fail(ErrorKind::type, "{} is {}; allowed are uint8, uint16 and float32", argument,
         abreast::name(dtype));
  }
  const int rank = image.rank();
  if (rank != 2 && rank != 3) {
    fail(ErrorKind::value, "{} has shape {}; allowed are (H, W) and (H, W, C)", argument,
         image.shape().str());
  }
  if (rank == 2 ? channel_axis != -1 : channel_axis < -rank || channel_axis >= rank) {
    fail(ErrorKind::value, "channel_axis is {}; a {} of shape {} has no such channel axis",
         channel_axis, argument, image.shape().str());
  }
  const int channel = (channel_axis + 3) % 3;
  Shape shape;
  Strides strides;
  for (int axis = 0; axis < rank; ++axis) {
    if (axis == channel) continue;
    shape.push_back(image.shape()[axis]);
    strides.push_back(image.strides()[axis]);
  }
  shape.push_back(rank == 2 ? 1 : image.shape()[channel]);
  strides.push_back(rank == 2 ? size_of(dtype) : image.strides()[channel]);
  if (shape[2] < 1 || shape[2] > max_channels) {
    fail(ErrorKind::value,
         "{} has shape {}, with {} channels on channel_axis {}; allowed are 1 to {}", argument,
         image.shape().str(), shape[2], channel_axis, max_channels);
  }
  return {image.data(), dtype, shape, strides, image.device()};
}

View channel_of(const View& image, int channel) {
  return {static_cast<const std::byte*>(image.data()) + channel * image.strides()[2],
          image.dtype(),
          {image.shape()[0], image.shape()[1]},
          {image.strides()[0], image.strides()[1]},
          image.device()};
}

Array gray_on_device(const View& image, Stream home_stream, const Launch& launch,
                     Staging* staging) {
  const bool is_colour = image.shape()[2] >= 3;
  const View wanted = is_colour ? image : channel_of(image, 0);
  Array there(MutableView(const_cast<void*>(wanted.data()), wanted.dtype(), wanted.shape(),
                          wanted.strides(), wanted.device()));
  if (image.device() != launch.device) {
    if (image.device().is_gpu()) there = copy_to(there, Device::cpu(), home_stream);
    if (staging != nullptr && !image.device().is_gpu() &&
        there.bytes() <= Staging::piece_bytes(there.bytes())) {
      there = Array::empty(wanted.shape(), wanted.dtype(), launch.device, launch.stream);
      staging->upload(wanted, there);
    } else if (launch.device.is_gpu()) {
      there = copy_to(there, launch.device, launch.stream);
    }
  }
  if (!is_colour) return there;
  return image::to_gray(there, {}, {.device = launch.device, .stream = launch.stream});
}

}  // namespace abreast::shape
