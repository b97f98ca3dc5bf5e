#include "image/call.hpp"

#include <algorithm>
#include <cmath>

#include "core/outputs.hpp"
#include "core/placement.hpp"
#include "core/views.hpp"
#include "image/work.hpp"

namespace abreast::image {
namespace {

/// For a GPU's data and another device.
void run_elsewhere(const Work& work, const Launch& launch, Stream home_stream) {
  const Launch there{launch.device, {}, launch.interruption};
  Results results;
  Work moved = work;
  const Array source = copy_to(work.source, there.device, home_stream);
  moved.source = source;
  for (int slot = 0; slot < work.recipe.results; ++slot) {
    results[slot] =
        Array::empty(work.targets[slot].shape(), work.targets[slot].dtype(), there.device);
    moved.targets[slot] = results[slot];
  }
  moved.run_whole(there);
  for (int slot = 0; slot < work.recipe.results; ++slot) {
    copy(copy_to(results[slot], Device::cpu()), work.targets[slot], home_stream);
  }
}

}  // namespace

Call::Call(const View& image, int channel_axis, const Execution& execution)
    : image_(image), execution_(execution), layout_(Layout::of(image.shape(), channel_axis)) {
  if (dtype() != DType::uint8 && dtype() != DType::uint16 && dtype() != DType::float32) {
    fail(ErrorKind::type, "image is {}; allowed are uint8, uint16 and float32", name(dtype()));
  }
}

void Call::set_border(Border border, double value) {
  border_ = border;
  if (dtype() != DType::float32) {
    if (std::isnan(value)) {
      fail(ErrorKind::value, "border_value is nan; a {} image needs a number", name(dtype()));
    }
    value = std::clamp(std::round(value), 0.0, dtype() == DType::uint8 ? 255.0 : 65535.0);
  }
  fill_ = static_cast<float>(value);
}

Results Call::prepare_results(const Recipe& recipe, const Shape& shape) const {
  const Outputs& out = execution_.out;
  const DType result_type = recipe.dtype.value_or(dtype());
  check_output_count(out, recipe.results);
  // Strided views may interleave without sharing an element.
  if (out.size() == 2 && may_overlap(out[0], out[1]) &&
      (out[0].data() == out[1].data() || (out[0].is_contiguous() && out[1].is_contiguous()))) {
    fail(ErrorKind::value,
         "out names one array twice, or two that overlap; each result needs its own");
  }
  Results results;
  for (int slot = 0; slot < recipe.results; ++slot) {
    results[slot] = prepare_output(execution_, slot, shape, result_type, "image", image_.device());
  }
  return results;
}

Results Call::run(const Recipe& recipe, Kernel kernel) const {
  const LaidOutShape made = recipe.channels == Channels::merged
                                ? with_one_channel(image_.shape(), layout_)
                                : LaidOutShape{image_.shape(), layout_};
  Results results = prepare_results(recipe, made.shape);
  const Device home = image_.device();
  const auto samples = static_cast<double>(image_.size());
  const auto bytes = static_cast<double>(image_.bytes() + recipe.results * results[0].bytes());
  const Device device = choose_device(execution_.device, home,
                                      {samples * recipe.cpu_ns, samples * recipe.gpu_ns, bytes});
  if (image_.size() == 0) return results;

  Interruption interruption(execution_);
  const Launch launch{device, execution_.stream, &interruption};
  Work work{recipe, kernel, image_, layout_, {results[0], results[1]}, made.layout, border_, fill_};
  if (home.is_gpu() && device != home) {
    run_elsewhere(work, launch, execution_.stream);
    return results;
  }
  Array original;
  if (may_overlap(image_, results[0]) || may_overlap(image_, results[1])) {
    original = copy_to(image_, home, execution_.stream);
    work.source = original;
  }
  run_or_fall_back(execution_.device, home, device, [&](Device chosen) {
    const Launch there{chosen, execution_.stream, &interruption};
    chosen == home ? work.run_whole(there) : work.run_in_pieces(there);
  });
  return results;
}

void check_window(std::string_view argument, Index height, Index width, bool limit_area) {
  const bool fits = std::min(height, width) >= 1 && std::max(height, width) <= max_window_side &&
                    (!limit_area || height * width <= max_window_area);
  if (fits) return;
  fail(ErrorKind::value, "{} is {} x {}; each side must be 1 to {}{}", argument, height, width,
       max_window_side,
       limit_area ? fmt::format(", and the area at most {}", max_window_area) : "");
}

}  // namespace abreast::image
