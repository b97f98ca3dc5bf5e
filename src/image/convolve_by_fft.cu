// A block transforms a pair of tiles in its workspace, one butterfly for each thread at a time.
#include "core/table.hpp"
#include "core/target.hpp"
#include "image/convolve.hpp"
#include "image/convolve_sums.hpp"
#include "image/fft_guard.hpp"
#include "lanes/fft.hpp"
#include "schedules/cuda/workspace.hpp"

namespace abreast {
namespace {

template <int Threads, bool InShared>
struct FftConvolution {
  static constexpr int threads = Threads;
  static constexpr int resident_blocks = 1024 / threads;
  using Direct = Convolution<float>;

  struct alignas(16) Census {
    unsigned largest_bits;
    unsigned tiny_samples;
  };

  /// One of the two tiles, for a `Convolution`.
  struct PartWindow {
    const float* centre;
    int pitch;
    std::byte* result;
    Index row_stride;
    int rows;

    ABREAST_INLINE float operator()(int dy, int dx) const { return centre[2 * (dy * pitch + dx)]; }
    ABREAST_INLINE void put(int dy, float sum) const {
      if (dy < rows) write_result<float>(result + dy * row_stride, sum);
    }
  };

  image::ConvolveByFftPlan plan;
  Direct direct;
  Twiddles<float> twiddles;
  const float* spectrum;
  TileGrid grid;
  Workspaces<InShared> workspaces;

  /// Odd, against bank conflicts.
  ABREAST_PORTABLE int pitch() const { return plan.tile.width() + 1; }
  /// Direct sums read past the last row.
  static Index tile_bytes(const image::FftTile& tile) {
    return Index{tile.height() + Direct::rows} * (tile.width() + 1) * Index{sizeof(Complex)};
  }

  ABREAST_INLINE void operator()(const Block& block) const {
    Complex* const items = reinterpret_cast<Complex*>(workspaces.of(block));
    for (Index task = block.x(); task < grid.tiles(); task += workspaces.blocks) {
      const TilePlace place = grid.place(task);
      int real_samples = 0;
      with_sample_type(plan.direct.job.source,
                       [&]<class T>(T) { real_samples = read<T>(block, place, items); });
      if (plan.direct.job.source.dtype == DType::float32 && !is_safe(block, items, real_samples)) {
        convolve_directly(block, place, items);
      } else {
        convolve(block, items);
        with_sample_type(plan.direct.job.source,
                         [&]<class T>(T) { write<T>(block, place, items); });
      }
      block.barrier();
    }
  }

  ABREAST_INLINE void for_each_item(const Block& block, const auto& visit) const {
    for (int i = block.thread(); i < plan.tile.area(); i += threads) {
      visit(i >> plan.tile.width_bits, i & (plan.tile.width() - 1));
    }
  }

  /// Returns how many samples are real, and not padding.
  template <class T>
  ABREAST_INLINE int read(const Block& block, const TilePlace& place, Complex* items) const {
    const Reach& reach = direct.reach;
    const int rows = min(place.y.ahead, grid.y.size) + reach.height() - 1;
    const int columns = min(place.x.ahead, grid.x.size) + reach.width() - 1;
    const int second = place.x.ahead > plan.result_width() ? plan.result_width() : columns;
    const SourceReader<T> source(plan.direct.job,
                                 {place.item, place.y - reach.up, place.x - reach.left}, 0);
    for_each_item(block, [&](int y, int x) {
      const auto sample = [&](int column) -> float {
        return y < rows && column < columns ? source(y, column) : 0;
      };
      items[y * pitch() + x] = {sample(x), sample(second + x)};
    });
    block.barrier();
    return rows * (min(columns, plan.tile.width()) + columns - second);
  }

  ABREAST_INLINE bool is_safe(const Block& block, const Complex* items, int real_samples) const {
    Census& census = *reinterpret_cast<Census*>(block.shared());
    if (block.thread() == 0) census = {};
    block.barrier();
    int largest = 0;
    for_each_item(block, [&](int y, int x) {
      const Complex item = items[y * pitch() + x];
      largest = max(largest, max(magnitude_bits(item.re), magnitude_bits(item.im)));
    });
    atomic_max(&census.largest_bits, largest);
    block.barrier();
    largest = static_cast<int>(census.largest_bits);
    int tiny = 0;
    for_each_item(block, [&](int y, int x) {
      const Complex item = items[y * pitch() + x];
      tiny -= minus_one_if_tiny(item.re, largest) + minus_one_if_tiny(item.im, largest);
    });
    atomic_add(&census.tiny_samples, tiny);
    block.barrier();
    const int padding = 2 * plan.tile.area() - real_samples;
    return suits_fft(largest, static_cast<int>(census.tiny_samples) - padding, direct.reach);
  }

  /// Transforms `2^line_bits` lines of `2^size_bits` items.
  template <bool Inverse>
  ABREAST_INLINE void transform(const Block& block, Complex* items, int size_bits, int item_stride,
                                int line_bits, int line_stride) const {
    for_each_fft_pass<Inverse>(size_bits, twiddles, [&](const auto& pass) {
      const int butterflies = (1 << size_bits) / pass.radix;
      // Shared memory serves any odd stride at full speed, and then a warp shares its twiddles.
      const bool across_lines = InShared || line_stride == 1;
      for (int task = block.thread(); task < butterflies << line_bits; task += threads) {
        const int line = across_lines ? task & ((1 << line_bits) - 1) : task / butterflies;
        Complex* const first = items + line * line_stride;
        pass.butterfly(across_lines ? task >> line_bits : task & (butterflies - 1),
                       [&](int i) -> Complex& { return first[i * item_stride]; });
      }
      block.barrier();
    });
  }

  ABREAST_INLINE void convolve(const Block& block, Complex* items) const {
    const image::FftTile& tile = plan.tile;
    transform<false>(block, items, tile.height_bits, pitch(), tile.width_bits, 1);
    transform<false>(block, items, tile.width_bits, 1, tile.height_bits, pitch());
    for (int i = block.thread(); i < tile.area(); i += threads) {
      Complex& item = items[(i & (tile.height() - 1)) * pitch() + (i >> tile.height_bits)];
      item = item * Complex{spectrum[i], spectrum[i + tile.area()]};
    }
    block.barrier();
    transform<true>(block, items, tile.width_bits, 1, tile.height_bits, pitch());
    transform<true>(block, items, tile.height_bits, pitch(), tile.width_bits, 1);
  }

  template <class T>
  ABREAST_INLINE static void write_result(std::byte* address, float sum) {
    T result;
    store_as(sum, &result);
    write_sample(address, result);
  }

  /// Calls `visit(y, x, part, result)` for every `RowStep`-th row of results.
  template <int RowStep>
  ABREAST_INLINE void for_each_result(const Block& block, const TilePlace& place,
                                      const auto& visit) const {
    const Raster& target = plan.direct.job.targets[0];
    std::byte* const corner =
        target.row(place.item, place.y.start) + target.offset(place.x.start, 0);
    const int rows = min(place.y.ahead, grid.y.size);
    for (int i = block.thread(); (i >> plan.tile.width_bits) * RowStep < rows; i += threads) {
      const int y = (i >> plan.tile.width_bits) * RowStep;
      const int x = i & (plan.tile.width() - 1);
      for (int part = 0; part < 2; ++part) {
        const int column = x + part * plan.result_width();
        if (x >= plan.result_width() || column >= place.x.ahead) break;
        visit(y, x, part, corner + y * target.row_stride + column * target.pixel_stride);
      }
    }
  }

  template <class T>
  ABREAST_INLINE void write(const Block& block, const TilePlace& place,
                            const Complex* items) const {
    for_each_result<1>(block, place, [&](int y, int x, int part, std::byte* result) {
      write_result<T>(result, reinterpret_cast<const float*>(items + y * pitch() + x)[part]);
    });
  }

  ABREAST_INLINE void convolve_directly(const Block& block, const TilePlace& place,
                                        const Complex* items) const {
    for_each_result<Direct::rows>(block, place, [&](int y, int x, int part, std::byte* result) {
      const Complex* centre = items + (y + direct.reach.up) * pitch() + x + direct.reach.left;
      direct(PartWindow{reinterpret_cast<const float*>(centre) + part, pitch(), result,
                        plan.direct.job.targets[0].row_stride,
                        min(place.y.ahead, grid.y.size) - y});
    });
  }

  /// False if it does not fit shared memory.
  static bool run(const image::ConvolveByFftPlan& plan, const Launch& launch) {
    const Raster& source = plan.direct.job.source;
    const TileGrid grid(source, source.width, plan.result_height(), 2 * plan.result_width());
    const WorkspaceMemory<InShared> memory(sizeof(Census), tile_bytes(plan.tile), grid.tiles(),
                                           source, launch);
    if (!memory.fits()) return false;
    const Table<float> weights(plan.direct.weights, launch);
    const Table<float> twiddles(plan.tile.twiddles, launch);
    const Table<float> spectrum(plan.spectrum, launch);
    memory.launch(FftConvolution{plan,
                                 {{}, plan.direct.reach, weights.data()},
                                 {twiddles.data()},
                                 spectrum.data(),
                                 grid,
                                 memory.workspaces()});
    return true;
  }
};

}  // namespace

template <>
void kernel<this_target>(const image::ConvolveByFftPlan& plan, const Launch& launch) {
  const bool is_small = plan.tile.area() <= 64 * 64;
  if (is_small ? FftConvolution<256, true>::run(plan, launch)
               : FftConvolution<1024, true>::run(plan, launch))
    return;
  FftConvolution<1024, false>::run(plan, launch);
}

}  // namespace abreast
