#include "signal/fft/convolution.hpp"

#include <limits>

#include "core/fail.hpp"
#include "core/gpu/runtime.hpp"
#include "core/memo.hpp"
#include "core/target.hpp"
#include "lanes/fft_roots.hpp"
#include "signal/transfer.hpp"
#include "signal/types.hpp"

namespace abreast::signal {
namespace {

template <class T>
std::vector<T> make_roots(int bits, bool is_paired) {
  std::vector<T> roots(high_roots_start);
  for (int stage = 0; stage < pass_stages; ++stage) {
    for (int child = 0; child < 1 << stage; child += 2) {
      T* const slot = &roots[std::size_t{2} * low_nodes * root_slot(stage, child)];
      for (int node = 0; node < low_nodes; ++node) {
        const std::complex<T> root = fft_root<T>((node << stage) + child);
        slot[is_paired ? 2 * node : node] = root.real();
        slot[is_paired ? 2 * node + 1 : low_nodes + node] = root.imag();
      }
    }
  }
  for (Index node = 0; node < Index{root_node + 1} << (bits - pass_stages); node += low_nodes) {
    for (int stage = 0; stage < pass_stages; ++stage) {
      const std::complex<T> root = fft_root<T>(node << stage);
      roots.insert(roots.end(), {root.real(), root.imag()});
    }
  }
  return roots;
}

/// Sizes past the least cost more than their stages: they leave a GPU's shared memory, and later a
/// CPU's cache.
double transform_ns(int bits) {
  const int penalty = bits == least_fft_bits                     ? 0
                      : bits <= least_fft_bits + 2 * pass_stages ? 8
                                                                 : 16;
  return 0.1 * (bits + penalty) * static_cast<double>(Index{1} << bits);
}

void run(const Lines& signal, const Lines& kernel, const Lines& target, Index first,
         unsigned* damage, const Launch& launch) {
  const bool is_complex = kernel.parts == 2;
  const FftBlocks blocks =
      FftBlocks::choose(signal.length, kernel.length, first, target.length, is_complex);
  const Index width = is_complex ? target.channels() : target.count;
  const Lines needed = signal.cut(0, std::min(signal.length, first + target.length));
  dispatch(
      FftPlan{{needed, blocks.bits, is_complex, width, blocks.start, blocks.advance, true, damage},
              {kernel, blocks.bits, is_complex, kernel.channels(), 0, 0, true, damage + 1},
              {target, blocks.bits, is_complex, width, blocks.start - first, blocks.advance, false},
              blocks.count * width},
      launch);
  dispatch(DamagePlan{signal, target, kernel.length, first, is_complex, damage}, launch);
  dispatch(DamagePlan{kernel, target, signal.length, first, true, damage + 1}, launch);
}

}  // namespace

template <class T>
std::shared_ptr<const std::vector<T>> pass_roots(int bits, bool is_paired) {
  // Tables for small sizes differ by little, so they share one.
  constexpr int shared_bits = 20;
  bits = std::max(bits, shared_bits);
  return remembered({{1.0 * bits, is_paired ? 1.0 : 0.0}},
                    (high_roots_start + (1 << (bits - 9))) * Index{sizeof(T)},
                    [&] { return make_roots<T>(bits, is_paired); });
}

template std::shared_ptr<const std::vector<float>> pass_roots(int, bool);
template std::shared_ptr<const std::vector<double>> pass_roots(int, bool);

FftBlocks FftBlocks::choose(Index signal_length, Index kernel_length, Index first, Index count,
                            bool is_complex) {
  FftBlocks best{0, 0, 0, 0, std::numeric_limits<double>::infinity()};
  const Index start = std::max<Index>(first - kernel_length + 1, 0);
  // One block is enough if what wraps around its end lands before the results.
  const Index single_span =
      std::max({kernel_length, first + count - start,
                std::min(signal_length, first + count) + kernel_length - 1 - first});
  for (int bits = least_fft_bits; bits <= most_fft_bits; ++bits) {
    const Index span = Index{is_complex ? 1 : 2} << bits;
    if (span < kernel_length) continue;
    const Index advance = span - kernel_length + 1;
    FftBlocks blocks = span >= single_span ? FftBlocks{bits, start, count, 1, 0}
                                           : FftBlocks{bits, first - kernel_length + 1, advance,
                                                       ceil_div(count, advance), 0};
    blocks.cpu_ns = static_cast<double>(2 * blocks.count + 1) * transform_ns(bits);
    if (blocks.cpu_ns < best.cpu_ns) best = blocks;
    if (span >= single_span) break;
  }
  if (best.count == 0) {
    fail(ErrorKind::value, "the shorter signal has {} samples; allowed are at most 2^{}",
         kernel_length, most_fft_bits);
  }
  return best;
}

Array convolve_by_fft(const Lines& signal, const Lines& kernel, const Lines& target, Index first,
                      const Launch& launch) {
  Array flags = Array::empty({2}, DType::uint32, launch.device, launch.stream);
  auto* const damage = static_cast<unsigned*>(flags.data());
  if (launch.device.is_gpu()) {
    gpu::runtime(launch.device).fill(damage, 0, flags.bytes(), launch.stream);
  } else {
    std::fill_n(damage, flags.size(), 0);
  }
  const DType kernel_type = float_type(is_single(target.dtype), kernel.parts == 2);
  with_close_samples(kernel, kernel_type, launch, [&](const Lines& close_kernel) {
    with_close_samples(signal, target, channel_type(target), launch,
                       [&](const Lines& source, const Lines& result) {
                         run(source, close_kernel, result, first, damage, launch);
                       });
  });
  return flags;
}

}  // namespace abreast::signal
