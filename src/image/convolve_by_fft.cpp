#include "image/convolve_by_fft.hpp"

#include "lanes/fft_roots.hpp"

namespace abreast::image {
namespace {

/// A side is at least as long as the widest CPU vector.
constexpr int least_side_bits = 4;
constexpr int most_side_bits = 10;
/// Below this, direct sums are quicker on a GPU, and about as quick on a CPU.
constexpr int least_taps = 120;

double tile_pair_ns(const FftTile& tile) {
  const int bits = tile.height_bits + tile.width_bits;
  // Larger tiles leave a CPU's L2 cache and a GPU's shared memory.
  constexpr int cached_bits = 14;
  return tile.area() * (bits + 4) * (bits > cached_bits ? 0.8 : 0.2);
}

}  // namespace

std::optional<FftConvolver> FftConvolver::if_quicker(double direct_ns, const Reach& reach,
                                                     std::span<const float> weights, Index height,
                                                     Index width) {
  if (weights.size() < least_taps || height * width == 0) return std::nullopt;
  std::optional<FftTile> best;
  double best_ns = direct_ns;
  for (int height_bits = least_side_bits; height_bits <= most_side_bits; ++height_bits) {
    for (int width_bits = least_side_bits; width_bits <= most_side_bits; ++width_bits) {
      const FftTile tile{height_bits, width_bits, {}};
      const Index rows = tile.height() - reach.height() + 1;
      const Index columns = tile.width() - reach.width() + 1;
      if (rows < 1 || columns < 1) continue;
      // The kernel's own transform counts as one more.
      const Index pairs = ceil_div(height, rows) * ceil_div(width, 2 * columns) + 1;
      const double ns =
          tile_pair_ns(tile) * static_cast<double>(pairs) / static_cast<double>(height * width);
      if (ns >= best_ns) continue;
      best = tile;
      best_ns = ns;
    }
  }
  if (!best) return std::nullopt;
  return FftConvolver(reach, weights, *best, best_ns);
}

FftConvolver::FftConvolver(const Reach& reach, std::span<const float> weights, const FftTile& shape,
                           double cpu_ns)
    : reach_(reach),
      weights_(weights),
      height_bits_(shape.height_bits),
      width_bits_(shape.width_bits),
      cpu_ns_(cpu_ns),
      twiddles_(fft_roots<float>(shape.longer_bits())),
      spectrum_(Array::empty({2, shape.area()}, DType::float32)) {
  dispatch_to_cpu(KernelSpectrumPlan{reach, weights, tile(), static_cast<float*>(spectrum_.data())},
                  {Device::cpu(), {}});
}

Recipe FftConvolver::recipe() const {
  return {.cpu_ns = cpu_ns_,
          .gpu_ns = cpu_ns_ / 200,
          .halo = reach_.down,
          .band_alignment = tile().height() - reach_.height() + 1};
}

void FftConvolver::operator()(const RasterJob& job, const Launch& launch) const {
  const std::span spectrum(static_cast<const float*>(spectrum_.data()), spectrum_.size());
  for (int channel = 0; channel < job.source.channels; ++channel) {
    RasterJob part = job;
    part.source = channel_of(job.source, channel);
    part.targets[0] = channel_of(job.targets[0], channel);
    dispatch(ConvolveByFftPlan{{part, reach_, weights_}, tile(), spectrum}, launch);
  }
}

}  // namespace abreast::image
