#include "abreast/signal/spectrum.hpp"

#include <bit>
#include <cmath>
#include <numeric>

#include "core/fail.hpp"
#include "core/memo.hpp"
#include "core/target.hpp"
#include "lanes/fft_roots.hpp"
#include "signal/call.hpp"
#include "signal/fft/power.hpp"
#include "signal/shapes.hpp"
#include "signal/transfer.hpp"
#include "signal/types.hpp"

namespace abreast::signal {
namespace {

/// As one period of itself, which suits spectra.
std::shared_ptr<const std::vector<double>> periodic(const Window& window, Index length) {
  return remembered({{static_cast<double>(window.kind), window.beta, static_cast<double>(length)}},
                    length * Index{sizeof(double)}, [&] {
                      std::vector<double> weights(length, 1);
                      for (Index i = 0; i < length && length > 1; ++i) {
                        weights[i] =
                            window.at(2 * static_cast<double>(i) / static_cast<double>(length) - 1);
                      }
                      return weights;
                    });
}

int bits_of(const SpectrumOptions& options) { return std::countr_zero<unsigned>(options.nperseg); }

/// The frequencies' numbers: from the first, as many as the second.
std::pair<int, int> bins_of(const SpectrumOptions& options, const Array& signal) {
  const int size = options.nperseg;
  return is_complex(signal.dtype()) ? std::pair(-size / 2, size) : std::pair(0, size / 2 + 1);
}

}  // namespace

Spectrum::Spectrum(const SpectrumOptions& options) : options_(options) {
  constexpr int least = 16;
  constexpr int most = 1 << 20;
  if (options.nperseg < least || options.nperseg > most ||
      !std::has_single_bit<unsigned>(options.nperseg)) {
    fail(ErrorKind::value, "Spectrum: nperseg is {}; allowed are the powers of two from {} to {}",
         options.nperseg, least, most);
  }
  if (!(options.fs > 0 && std::isfinite(options.fs))) {
    fail(ErrorKind::value, "Spectrum: fs is {}; it must be positive", options.fs);
  }
}

void Spectrum::add(const View& block, const Execution& execution) {
  named("Spectrum", [&] {
    const int axis = resolve_axis(options_.axis, block.rank());
    if (execution.device.is_gpu()) {
      fail(ErrorKind::value, "device is '{}'; a spectrum is computed on the CPU",
           execution.device.str());
    }
    const bool is_first = !is_started_;
    if (!is_first && (block.rank() != pending_.rank() ||
                      is_complex(block.dtype()) != is_complex(pending_.dtype()) ||
                      with_extent(pending_.shape(), axis, block.shape()[axis]) != block.shape())) {
      fail(ErrorKind::value,
           "block is {} of shape {}; it needs the channels of those before, and to be {}",
           name(block.dtype()), block.shape().str(),
           is_complex(pending_.dtype()) ? "complex" : "real");
    }
    const DType dtype =
        is_first ? filtered_type(block.dtype()) : wider_type(block.dtype(), pending_.dtype());
    Interruption interruption(execution);
    const Launch launch{Device::cpu(), {}, &interruption};
    const Array source = Call(block, execution).bring(block, launch);
    const Lines fresh = Lines::of(source, axis);
    const Index old = is_first ? 0 : pending_.shape()[axis];
    const Scratch scratch(fresh, old + fresh.length, dtype, launch);
    const Lines& joined = scratch.lines();
    if (!is_first) transfer(Lines::of(pending_, axis), joined.cut(0, old), launch);
    transfer(fresh, joined.cut(old, joined.length), launch);

    const Index hop = options_.nperseg / 2;
    const Index segments = std::max<Index>(joined.length / hop - 1, 0);
    sums_.resize(joined.channels() * options_.nperseg);
    if (segments > 0) {
      std::vector<double> sums = sums_;
      dispatch_to_cpu(PowerPlan{joined, *periodic(options_.window, options_.nperseg),
                                bits_of(options_), segments, sums},
                      launch);
      sums_ = std::move(sums);
    }
    segments_ += segments;
    pending_ =
        Array::empty(with_extent(block.shape(), axis, joined.length - segments * hop), dtype);
    is_started_ = true;
    transfer(joined.cut(segments * hop, joined.length), Lines::of(pending_, axis),
             {Device::cpu(), {}});
  });
}

Array Spectrum::frequencies() const {
  const auto [first, count] = bins_of(options_, pending_);
  Array result = Array::empty({count}, DType::float64);
  for (int i = 0; i < count; ++i) {
    static_cast<double*>(result.data())[i] = (first + i) * options_.fs / options_.nperseg;
  }
  return result;
}

Array Spectrum::density() const {
  const int axis = is_started_ ? resolve_axis(options_.axis, pending_.rank()) : 0;
  const Lines pending = Lines::of(pending_, axis);
  if (pending.length == 0) fail(ErrorKind::value, "Spectrum: there are no samples");
  const int size = options_.nperseg;
  const auto window = periodic(options_.window, segments_ > 0 ? size : pending.length);
  std::vector<double> sums = sums_;
  if (segments_ == 0)
    dispatch_to_cpu(PowerPlan{pending, *window, bits_of(options_), 1, sums}, {Device::cpu(), {}});
  const double scale =
      1 / (options_.fs * static_cast<double>(std::max<Index>(segments_, 1)) *
           std::inner_product(window->begin(), window->end(), window->begin(), 0.0));

  const auto [first, count] = bins_of(options_, pending_);
  Array result = Array::empty(with_extent(pending_.shape(), axis, count), DType::float64);
  const Lines lines = Lines::of(result, axis);
  for (int i = 0; i < count; ++i) {
    // The transform's frequencies are negated, and their bits reversed.
    const auto place = static_cast<Index>(reversed_fraction(-(first + i) & (size - 1)) * size);
    const bool has_mirror = first == 0 && i > 0 && i < count - 1;
    for (Index channel = 0; channel < lines.count; ++channel) {
      lines.line<double>(channel)[i] = sums[channel * size + place] * scale * (has_mirror ? 2 : 1);
    }
  }
  return result;
}

}  // namespace abreast::signal
