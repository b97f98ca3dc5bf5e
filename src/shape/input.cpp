#include "shape/input.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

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

double full_scale_of(const View& scene, Stream stream) {
  if (scene.dtype() != DType::float32) return scene.dtype() == DType::uint8 ? 255 : 65535;
  constexpr Index most_samples = 16;
  const View first = channel_of(scene, 0);
  Shape shape = first.shape();
  Strides strides = first.strides();
  for (int axis = 0; axis < 2; ++axis) {
    const Index step = std::max<Index>(shape[axis] / most_samples, 1);
    shape[axis] /= step;
    strides[axis] *= step;
  }
  const Array samples =
      copy_to({first.data(), first.dtype(), shape, strides, first.device()}, Device::cpu(), stream);
  float peak = 0;
  for (const float sample : std::span(static_cast<const float*>(samples.data()), samples.size())) {
    if (std::isfinite(sample)) peak = std::max(peak, std::abs(sample));
  }
  return peak < 2 ? 1 : peak < 512 ? 255 : std::numeric_limits<double>::infinity();
}

Array gray_on_device(const View& image, Stream home_stream, const Launch& launch,
                     Staging* staging) {
  // Pieces overlap packing with sending, but then have to be waited for.
  constexpr Index most_bytes_in_one_piece = 4 << 20;
  const bool is_colour = image.shape()[2] >= 3;
  const View wanted = is_colour ? image : channel_of(image, 0);
  Array there(MutableView(const_cast<void*>(wanted.data()), wanted.dtype(), wanted.shape(),
                          wanted.strides(), wanted.device()));
  if (image.device() != launch.device) {
    if (image.device().is_gpu()) there = copy_to(there, Device::cpu(), home_stream);
    if (staging != nullptr && !image.device().is_gpu() &&
        there.bytes() <= most_bytes_in_one_piece) {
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
