#include "shape/evaluate/gray.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "shape/input.hpp"
#include "shape/pattern.hpp"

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
  Gray gray = gray_plane(with_channels_last("template", image, channel_axis), stream);
  std::ranges::replace_if(gray.values, [](float sample) { return !std::isfinite(sample); }, 0.0F);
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
