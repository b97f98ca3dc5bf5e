#include "signal/convolve_lines.hpp"

#include "core/target.hpp"
#include "signal/bank.hpp"
#include "signal/fft/convolution.hpp"
#include "signal/fir/lags.hpp"
#include "signal/shapes.hpp"
#include "signal/transfer.hpp"

namespace abreast::signal {
namespace {

void run_few_lags(const Lines& signal, const Lines& kernel, const Lines& target, Index first,
                  const Launch& launch) {
  with_close_samples(kernel, target.dtype, launch, [&](const Lines& taps) {
    if (signal.dtype == target.dtype && signal.step == signal.value_bytes) {
      return dispatch(LagPlan{signal, taps, target, first}, launch);
    }
    // Each part as a line of its own.
    for (int part = 0; part < target.parts; ++part) {
      const Scratch packed(signal.part(part), target.dtype, launch);
      dispatch(LagPlan{packed.lines(), taps, target.part(part), first}, launch);
    }
  });
}

}  // namespace

LineConvolution::LineConvolution(Index signal_length, Index kernel_length, Index first, Index count,
                                 bool is_complex, Method method)
    : first_(first),
      is_few_lags_(method != Method::fft && !is_complex && count <= 256 && kernel_length >= 4096) {
  // Sums keep silence exact, and up to this take less than twice as long.
  constexpr Index always_direct = 200;
  // Laying out the taps takes as long as this many results.
  constexpr Index preparation = 32;
  cpu_ns_ = Fir{.ratio = {.taps = kernel_length}}.cpu_ns_per_result() *
            static_cast<double>((count + preparation) * (is_complex ? 4 : 1));
  if (is_few_lags_ || method == Method::direct ||
      (method == Method::automatic && kernel_length <= always_direct))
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
  if (is_few_lags_)
    return run_few_lags(source, Lines::of(kernels, axis), Lines::of(target, axis), first_, launch);
  const TapBank taps(Coefficients::read_unchecked(with_axis_last(kernels, axis), launch.stream));
  run_fir(taps.fir(), {source, Lines::of(target, axis), first_}, launch);
}

}  // namespace abreast::signal
