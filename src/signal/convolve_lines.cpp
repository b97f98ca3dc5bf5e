#include "signal/convolve_lines.hpp"

#include "signal/bank.hpp"
#include "signal/fft/convolution.hpp"
#include "signal/shapes.hpp"

namespace abreast::signal {

LineConvolution::LineConvolution(Index signal_length, Index kernel_length, Index first, Index count,
                                 bool is_complex, Method method)
    : first_(first) {
  // Sums keep silence exact, and up to this take less than twice as long.
  constexpr Index always_direct = 200;
  // Laying out the taps takes as long as this many results.
  constexpr Index preparation = 32;
  cpu_ns_ = Fir{.ratio = {.taps = kernel_length}}.cpu_ns_per_result() *
            static_cast<double>((count + preparation) * (is_complex ? 4 : 1));
  if (method == Method::direct || (method == Method::automatic && kernel_length <= always_direct))
    return;
  const FftBlocks blocks =
      FftBlocks::choose(signal_length, kernel_length, first, count, is_complex);
  if (method == Method::automatic && cpu_ns_ <= blocks.cpu_ns) return;
  cpu_ns_ = blocks.cpu_ns;
  error_reach_ = Index{2} << blocks.bits;
}

void LineConvolution::run(const View& signal, const View& kernel, const MutableView& target,
                          int axis, const Launch& launch) const {
  const auto for_all_channels = [&](const View& view) {
    return broadcast_to(view, with_extent(target.shape(), axis, view.shape()[axis]));
  };
  const Lines source = Lines::of(for_all_channels(signal), axis);
  const View kernels = kernel.size() == kernel.shape()[axis] ? kernel : for_all_channels(kernel);
  if (!is_direct()) {
    convolve_by_fft(source, Lines::of(kernels, axis), Lines::of(target, axis), first_, launch);
    return;
  }
  const TapBank taps(Coefficients::read_unchecked(with_axis_last(kernels, axis), launch.stream));
  run_fir(taps.fir(), {source, Lines::of(target, axis), first_}, launch);
}

}  // namespace abreast::signal
