#include "image/convolve.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/real_types.hpp"
#include "image/call.hpp"
#include "image/convolve_by_fft.hpp"

namespace abreast::image {
namespace {

double read_number(const std::byte* address, DType dtype) {
  return with_real_type(dtype,
                        [&]<class T>(T) { return static_cast<double>(read_sample<T>(address)); });
}

std::vector<double> flipped_columns(const View& kernel) {
  if (is_complex(kernel.dtype())) {
    fail(ErrorKind::type, "kernel is {}; allowed are real types", name(kernel.dtype()));
  }
  std::vector<double> weights;
  weights.reserve(kernel.size());
  const auto* data = static_cast<const std::byte*>(kernel.data());
  for (Index x = kernel.shape()[1] - 1; x >= 0; --x) {
    for (Index y = kernel.shape()[0] - 1; y >= 0; --y) {
      const double weight =
          read_number(data + y * kernel.strides()[0] + x * kernel.strides()[1], kernel.dtype());
      weights.push_back(weight);
      if (!std::isfinite(static_cast<float>(weight))) {
        fail(ErrorKind::value, "kernel[{}, {}] is {}; weights must be finite in float32", y, x,
             weight);
      }
    }
  }
  return weights;
}

/// Which ways of summing keep integer results within a level.
struct Precision {
  bool allows_fft = true;
  bool allows_plain_sums = true;
};

Precision precision_for(const std::vector<double>& weights, int height, DType dtype) {
  if (dtype == DType::float32) return {};
  // Each addition loses at most 2^-24 of the sum so far.
  double gain = 0;
  double rounded = 0;
  for (int top = 0; top < height; top += convolve_band_height) {
    double band = 0;
    for (std::size_t column = 0; column < weights.size(); column += height) {
      for (int y = top; y < std::min(top + convolve_band_height, height); ++y) {
        band += std::abs(weights[column + y]);
        rounded += band;
      }
    }
    gain += band;
    rounded += gain;
  }
  const double largest = dtype == DType::uint8 ? 255 : 65535;
  const bool is_exact = gain * largest <= 0x1p24 &&
                        std::ranges::all_of(weights, [](double w) { return w == std::floor(w); });
  return {.allows_fft = gain * largest <= 0x1p18,
          .allows_plain_sums = is_exact || (rounded + gain) * largest * 0x1p-24 <= 0.5};
}

}  // namespace

Array convolve(const View& image, const ConvolveOptions& options, const Execution& execution) {
  return named("convolve", [&] {
    const Call call(image, options, execution);
    const View& kernel = options.kernel;
    if (kernel.rank() != 2) {
      fail(ErrorKind::value, "kernel has shape {}; it needs two axes", kernel.shape().str());
    }
    check_window("kernel", kernel.shape()[0], kernel.shape()[1], true);
    const std::vector<double> exact =
        kernel.device().is_gpu() ? flipped_columns(copy_to(kernel, Device::cpu(), execution.stream))
                                 : flipped_columns(kernel);
    const auto height = static_cast<int>(kernel.shape()[0]);
    const auto width = static_cast<int>(kernel.shape()[1]);
    // Flipping an even kernel moves its longer side too.
    const Reach reach{(height - 1) / 2, height / 2, (width - 1) / 2, width / 2};
    const std::vector<float> weights(exact.begin(), exact.end());
    const Precision precision = precision_for(exact, height, call.dtype());
    const double operations =
        static_cast<double>(weights.size()) * (precision.allows_plain_sums ? 1 : 8);
    const Recipe recipe{.cpu_ns = 0.2 + operations * 0.026,
                        .gpu_ns = 0.001 + operations * 0.00007,
                        .halo = reach.down};
    if (precision.allows_fft) {
      const auto by_fft =
          FftConvolver::if_quicker(recipe.cpu_ns, reach, weights, call.height(), call.width());
      if (by_fft) return call.run(by_fft->recipe(), *by_fft)[0];
    }
    std::vector<float> remainders(precision.allows_plain_sums ? 0 : weights.size());
    for (std::size_t i = 0; i < remainders.size(); ++i)
      remainders[i] = static_cast<float>(exact[i] - weights[i]);
    return call.run(recipe, [&](const RasterJob& job, const Launch& launch) {
      dispatch(ConvolvePlan{job, reach, weights, remainders}, launch);
    })[0];
  });
}

}  // namespace abreast::image
