#include "shape/evaluate/gray.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "abreast/image.hpp"

namespace abreast::shape::evaluation {
namespace {

template <class Body>
void with_samples(const Array& array, Body body) {
  switch (array.dtype()) {
    case DType::uint8: return body(static_cast<std::uint8_t*>(array.data()));
    case DType::uint16: return body(static_cast<std::uint16_t*>(array.data()));
    default: return body(static_cast<float*>(array.data()));
  }
}

}  // namespace

Gray gray_of(const View& image, int channel_axis, Stream stream) {
  const Array samples = image::to_gray(copy_to(image, Device::cpu(), stream),
                                       {.channel_axis = channel_axis}, {.device = Device::cpu()});
  Gray gray(samples.shape()[1], samples.shape()[0]);
  with_samples(samples, [&](const auto* source) {
    std::transform(source, source + samples.size(), gray.values.begin(),
                   [](float sample) { return std::isfinite(sample) ? sample : 0; });
  });
  return gray;
}

Array recorded_as(DType dtype, const Gray& gray) {
  Array recorded = Array::empty({gray.height, gray.width}, dtype);
  with_samples(recorded, [&]<class T>(T* target) {
    std::ranges::transform(gray.values, target, [](float sample) -> T {
      if constexpr (std::is_floating_point_v<T>) return sample;
      return std::clamp<float>(sample + 0.5F, 0, std::numeric_limits<T>::max());
    });
  });
  return recorded;
}

}  // namespace abreast::shape::evaluation
