#include <cmath>

#include "abreast/signal/correlate.hpp"
#include "core/fail.hpp"
#include "core/target.hpp"
#include "signal/call.hpp"
#include "signal/coefficients.hpp"
#include "signal/convolve_lines.hpp"
#include "signal/shapes.hpp"
#include "signal/stats/normalize.hpp"
#include "signal/transfer.hpp"
#include "signal/types.hpp"

namespace abreast::signal {
namespace {

/// With a mean of 0 and a norm of 1, and `parts` values for each sample.
std::vector<double> standardized(const Coefficients& pattern, int parts) {
  const Index length = pattern.length();
  const auto sample = [&](Index at) {
    const double* const values = &pattern.values[at * pattern.parts()];
    return Sample{values[0], pattern.is_complex ? values[1] : 0};
  };
  Moments moments{sample(0)};
  for (Index at = 0; at < length; ++at) moments.add<2>(sample(at));
  const double share = 1 / static_cast<double>(length);
  const double norm = std::sqrt(moments.spread(share));
  if (!(norm > 0 && std::isfinite(norm))) {
    fail(ErrorKind::value, "pattern has a spread of {}; it must vary, by a finite amount", norm);
  }
  std::vector<double> values(length * parts);
  for (Index at = 0; at < length; ++at) {
    const Sample centred =
        sample(at) - moments.pivot - Sample{moments.sum.re * share, moments.sum.im * share};
    values[at * parts] = centred.re / norm;
    if (parts == 2) values[at * parts + 1] = centred.im / norm;
  }
  return values;
}

/// Reversed and conjugated, along `axis` of `rank`.
Array kernel_of(std::span<const double> pattern, int parts, int rank, int axis) {
  const Index length = std::ssize(pattern) / parts;
  Shape shape;
  for (int index = 0; index < rank; ++index) shape.push_back(index == axis ? length : 1);
  Array kernel = Array::empty(shape, float_type(false, parts == 2));
  auto* next = static_cast<double*>(kernel.data());
  for (Index at = length - 1; at >= 0; --at) {
    *next++ = pattern[at * parts];
    if (parts == 2) *next++ = -pattern[at * parts + 1];
  }
  return kernel;
}

}  // namespace

Array normalized_correlate(const View& x, const NormalizedCorrelateOptions& options,
                           const Execution& execution) {
  return named("normalized_correlate", [&] {
    const int axis = resolve_axis(options.axis, x.rank());
    const Index length = options.pattern.size();
    if (options.pattern.rank() != 1 || length < 2 || length > x.shape()[axis]) {
      fail(ErrorKind::value,
           "pattern has shape {}; it needs one axis, with 2 samples or more but at most the "
           "signal's {}",
           options.pattern.shape().str(), x.shape()[axis]);
    }
    const DType dtype = wider_type(x.dtype(), options.pattern.dtype());
    const int parts = is_complex(dtype) ? 2 : 1;
    const std::vector<double> pattern =
        standardized(Coefficients::read("pattern", options.pattern, execution.stream), parts);
    const Array kernel = kernel_of(pattern, parts, x.rank(), axis);
    const Shape shape = with_extent(x.shape(), axis, x.shape()[axis] - length + 1);
    const LineConvolution sliding(x.shape()[axis], length, length - 1, shape[axis], parts == 2,
                                  Method::automatic);
    const double cpu_ns = 8.0 * static_cast<double>(x.size() * parts);

    const Call call(x, execution);
    return call.run(
        {shape, dtype, cpu_ns, cpu_ns / 150},
        [&](const View& signal, const MutableView& target, const Launch& launch) {
          if (target.size() == 0) return;
          // In double precision, since a quiet stretch magnifies the errors that loud ones leave in
          // it.
          const Array source = converted(signal, kernel.dtype(), launch);
          const Array products = Array::empty(shape, kernel.dtype(), launch.device, launch.stream);
          sliding.run(source, sliding.lays_out_taps() ? kernel : call.bring(kernel, launch),
                      products, axis, launch);
          const Lines lines = Lines::of(source, axis);
          const OwnPyramid moments(lines, std::max(length, sliding.error_reach() / 2), launch);
          dispatch(NormalizePlan{lines, Lines::of(products, axis), Lines::of(target, axis),
                                 moments.pyramid(), pattern, sliding.error_reach()},
                   launch);
        });
  });
}

}  // namespace abreast::signal
