#include "shape/pattern.hpp"

#include <algorithm>
#include <vector>

#include "abreast/image.hpp"
#include "core/fail.hpp"
#include "shape/input.hpp"
#include "shape/trained.hpp"

namespace abreast::shape {
namespace {

/// Of a view with two axes, on any device.
template <class Result, class T>
Plane<Result> converted(const View& view, Stream stream, const auto& convert) {
  const Plane<T> source(copy_to(view, Device::cpu(), stream));
  auto result = Plane<Result>::undefined(source.width, source.height);
  std::ranges::transform(source.values, result.values.begin(), convert);
  return result;
}

/// 255 on the mask.
Plane<std::uint8_t> to_marks(const View& mask, Stream stream) {
  const auto as = [&]<class T>(T) {
    return converted<std::uint8_t, T>(mask, stream, [](T value) { return value != 0 ? 255 : 0; });
  };
  if (is_complex(mask.dtype())) {
    fail(ErrorKind::type, "mask is {}; allowed are real types", name(mask.dtype()));
  }
  if (mask.dtype() == DType::float32) return as(float{});
  if (mask.dtype() == DType::float64) return as(double{});
  switch (size_of(mask.dtype())) {
    case 1: return as(std::uint8_t{});
    case 2: return as(std::uint16_t{});
    case 4: return as(std::uint32_t{});
    default: return as(std::uint64_t{});
  }
}

/// Not 0 within `reach` of a mark.
Plane<std::uint8_t> grown(const Plane<std::uint8_t>& marks, int reach) {
  return Plane<std::uint8_t>(
      image::box(marks.array(), {.size = 2 * reach + 1}, {.device = Device::cpu()}));
}

/// Calls `fill(begin, end, from)` so that each unknown index of [0, count) takes the nearest known
/// one. False if there is none.
bool fill_gaps(int count, const auto& is_known, const auto& fill) {
  int last_known = -1;
  for (int index = 0; index < count; ++index) {
    if (!is_known(index)) continue;
    if (index > last_known + 1) {
      const int middle = last_known < 0 ? 0 : (last_known + index + 1) / 2;
      if (last_known >= 0) fill(last_known + 1, middle, last_known);
      fill(middle, index, index);
    }
    last_known = index;
  }
  if (last_known >= 0) fill(last_known + 1, count, last_known);
  return last_known >= 0;
}

}  // namespace

Plane<float> gray_plane(const View& pixels, Stream stream) {
  const Array gray = gray_on_device(pixels, stream, {Device::cpu(), {}});
  const auto widen = [](auto value) { return static_cast<float>(value); };
  if (gray.dtype() == DType::uint8) return converted<float, std::uint8_t>(gray, {}, widen);
  if (gray.dtype() == DType::uint16) return converted<float, std::uint16_t>(gray, {}, widen);
  return Plane<float>(copy_to(gray, Device::cpu()));
}

Pattern::Pattern(const View& image, const ModelOptions& options, Stream stream)
    : dtype(image.dtype()) {
  const View pixels = with_channels_last("template", image, options.channel_axis);
  const Shape size = {pixels.shape()[0], pixels.shape()[1]};
  if (std::min(size[0], size[1]) < 1 || std::max(size[0], size[1]) > max_template_side) {
    fail(ErrorKind::value, "template has shape {}; each side must be 1 to {}", image.shape().str(),
         max_template_side);
  }
  gray = gray_plane(pixels, stream);

  std::optional<View> mask = options.mask;
  const auto channels = static_cast<int>(pixels.shape()[2]);
  if (!mask && channels % 2 == 0) mask = channel_of(pixels, channels - 1);
  if (!mask) return;
  if (mask->rank() == 3 && mask->shape()[2] == 1) mask = channel_of(*mask, 0);
  if (mask->shape() != size) {
    fail(ErrorKind::value, "mask has shape {}; the template needs {}", mask->shape().str(),
         size.str());
  }
  const Plane<std::uint8_t> marks = to_marks(*mask, stream);
  const auto covered = std::ranges::count(marks.values, 255);
  if (covered == 0 && options.mask) {
    fail(ErrorKind::value, "mask is 0 everywhere; it must cover the edges of the part");
  }
  // An alpha of 0 throughout is a fourth channel that nothing has filled.
  if (covered == 0 || covered == std::ssize(marks.values)) return;
  touching = grown(marks, 1);
  known = grown(marks, 3);
}

Plane<float> Pattern::extended(int pad) const {
  auto result = Plane<float>::undefined(gray.width + 2 * pad, gray.height + 2 * pad);
  std::vector<bool> has_row(result.height);
  for (int y = 0; y < gray.height; ++y) {
    float* row = &result(pad, y + pad);
    std::copy_n(&gray(0, y), gray.width, row);
    const auto is_known_at = [&](int x) { return known(x, y) != 0; };
    const auto fill = [&](int begin, int end, int from) {
      std::fill(row + begin, row + end, row[from]);
    };
    has_row[y + pad] = !is_masked() || fill_gaps(gray.width, is_known_at, fill);
    std::fill_n(row - pad, pad, row[0]);
    std::fill_n(row + gray.width, pad, row[gray.width - 1]);
  }
  fill_gaps(
      result.height, [&](int y) -> bool { return has_row[y]; },
      [&](int begin, int end, int from) {
        for (int y = begin; y < end; ++y)
          std::copy_n(&result(0, from), result.width, &result(0, y));
      });
  return result;
}

}  // namespace abreast::shape
