#include "signal/coefficients.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/fail.hpp"
#include "core/real_types.hpp"
#include "signal/types.hpp"

namespace abreast::signal {

Coefficients Coefficients::read_unchecked(const View& view, Stream stream) {
  if (view.device().is_gpu() || !view.is_contiguous()) {
    return read_unchecked(copy_to(view, Device::cpu(), stream));
  }
  Coefficients result{view.shape(), abreast::is_complex(view.dtype()), {}};
  result.values.resize(view.size() * result.parts());
  with_real_type(part_type(view.dtype()), [&]<class T>(T number) {
    const auto* bytes = static_cast<const std::byte*>(view.data());
    for (double& value : result.values) {
      std::memcpy(&number, bytes, sizeof number);
      value = static_cast<double>(number);
      bytes += sizeof number;
    }
  });
  return result;
}

Coefficients Coefficients::read(std::string_view argument, const View& view, Stream stream) {
  Coefficients result = read_unchecked(view, stream);
  const auto bad = std::ranges::find_if(result.values, [](double v) { return !std::isfinite(v); });
  if (bad != result.values.end()) {
    fail(ErrorKind::value, "{} holds {}; coefficients must be finite", argument, *bad);
  }
  return result;
}

Shape Coefficients::leading_shape(int axes) const {
  return Shape(std::span(shape.begin(), std::max(shape.size() - axes, 0)));
}

}  // namespace abreast::signal
