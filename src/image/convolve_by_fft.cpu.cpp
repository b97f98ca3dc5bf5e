// A tile is kept as strips one vector wide, so that a transform down a strip stays in the L1 cache.
// For the transforms along the rows, as many rows as there are lanes are transposed into a line.
#include <numeric>

#include "core/target.hpp"
#include "image/convolve.hpp"
#include "image/convolve_sums.hpp"
#include "image/fft_guard.hpp"
#include "lanes/fft.hpp"

namespace abreast {
namespace {

constexpr int lanes = width_of<Floats>;

class ComplexTile {
 public:
  explicit ComplexTile(const image::FftTile& shape)
      : shape_(shape),
        twiddles_{shape.twiddles.data()},
        strips_(shape.width() / lanes),
        // Allocations are aligned to less than an AVX-512 `Complex`.
        memory_((Index{strips_} * (shape.height() + 1) + shape.width() + 1) *
                Index{sizeof(Complex)}),
        items_(reinterpret_cast<Complex*>(
            round_up(reinterpret_cast<std::uintptr_t>(memory_.data()), alignof(Complex)))) {}

  int strips() const { return strips_; }
  /// One item apart from the next, so that a row does not crowd one set of the cache.
  Complex* strip(int index) const { return items_ + Index{index} * (shape_.height() + 1); }

  template <bool Inverse>
  void transform_columns() const {
    for (int index = 0; index < strips_; ++index)
      transform<Inverse>(strip(index), shape_.height_bits);
  }

  /// Calls `work(y, line)` with the forward transforms of rows from y, one in each lane.
  void for_each_transformed_line(const auto& work) const {
    Complex* const line = strip(strips_);
    for (int y = 0; y < shape_.height(); y += lanes) {
      for (int index = 0; index < strips_; ++index)
        transpose(strip(index) + y, line + index * lanes);
      transform<false>(line, shape_.width_bits);
      work(y, line);
    }
  }

  void restore_rows(int y, Complex* line) const {
    transform<true>(line, shape_.width_bits);
    for (int index = 0; index < strips_; ++index) transpose(line + index * lanes, strip(index) + y);
  }

 private:
  template <bool Inverse>
  [[gnu::noinline]] void transform(Complex* items, int size_bits) const {
    for_each_fft_pass<Inverse>(size_bits, twiddles_, [&](const auto pass) ABREAST_INLINE_LAMBDA {
      for (int index = 0; index < (1 << size_bits) / pass.radix; ++index) {
        pass.butterfly(index, [&](int i) ABREAST_INLINE_LAMBDA -> Complex& { return items[i]; });
      }
    });
  }

  static void transpose(const Complex* from, Complex* to) {
    const auto* parts = reinterpret_cast<const float*>(from);
    ABREAST_UNROLL
    for (int first = 0; first < lanes; first += 4) {
      const auto re = load_columns<Floats>(parts + first, 2 * lanes);
      const auto im = load_columns<Floats>(parts + lanes + first, 2 * lanes);
      ABREAST_UNROLL
      for (int i = 0; i < 4; ++i) to[first + i] = {re[i], im[i]};
    }
  }

  image::FftTile shape_;
  Twiddles<float> twiddles_;
  int strips_;
  Allocation memory_;
  Complex* items_;
};

/// Two tiles of results, side by side.
template <class T>
class TilePair {
 public:
  TilePair(const image::ConvolveByFftPlan& plan, const Tile& pair)
      : plan_(plan),
        pair_(pair),
        tile_(plan.tile),
        row_(Index{2 * plan.tile.width() + Reader::slack} * Index{sizeof(float)}) {}

  /// Returns how many samples are real, and not padding.
  int read() const {
    const Reach& reach = plan_.direct.reach;
    const Reader reader(plan_.direct.job, pair_.item, pair_.left - reach.left,
                        pair_.right + reach.right);
    const int rows = static_cast<int>(pair_.height()) + reach.height() - 1;
    const int columns = static_cast<int>(pair_.width()) + reach.width() - 1;
    const int width = plan_.tile.width();
    const int second = pair_.width() > plan_.result_width() ? plan_.result_width() : columns;
    float* const row = row_.data<float>();
    for (int y = 0; y < plan_.tile.height(); ++y) {
      if (y < rows) reader.read(pair_.top - reach.up + y, row);
      std::fill(row + (y < rows ? columns : 0), row + second + width, 0.0F);
      for (int strip = 0; strip < tile_.strips(); ++strip) {
        tile_.strip(strip)[y] = {load<Floats>(row + strip * lanes),
                                 load<Floats>(row + second + strip * lanes)};
      }
    }
    return rows * (std::min(columns, width) + columns - second);
  }

  bool is_safe(int real_samples) const {
    const auto reduce = [&](const auto& add, const auto& combine) {
      Ints partial = splat<Ints>(0);
      for (int strip = 0; strip < tile_.strips(); ++strip) {
        for (const Complex& item : std::span(tile_.strip(strip), plan_.tile.height())) {
          partial = add(add(partial, item.re), item.im);
        }
      }
      int parts[lanes];
      store(partial, parts);
      return std::accumulate(parts, parts + lanes, 0, combine);
    };
    const int largest = reduce(
        [](Ints most, Floats value) { return max(most, magnitude_bits(value)); }, std::ranges::max);
    const int tiny =
        reduce([&](Ints count, Floats value) { return count - minus_one_if_tiny(value, largest); },
               std::plus());
    return suits_fft(largest, tiny - (2 * plan_.tile.area() - real_samples), plan_.direct.reach);
  }

  void convolve() const {
    tile_.transform_columns<false>();
    tile_.for_each_transformed_line([&, shape = plan_.tile](int y, Complex* line) {
      const float* factors = plan_.spectrum.data() + y;
      for (int x = 0; x < shape.width(); ++x, factors += shape.height()) {
        line[x] = line[x] * Complex{load<Floats>(factors), load<Floats>(factors + shape.area())};
      }
      tile_.restore_rows(y, line);
    });
    tile_.transform_columns<true>();
  }

  void write() const {
    const RowWriter<T, 1> writer(plan_.direct.job.targets[0], pair_, lanes);
    const int second = plan_.result_width();
    float* const row = row_.data<float>();
    for (int y = 0; y < pair_.height(); ++y) {
      for (int x = 0; x < second; x += lanes) store(tile_.strip(x / lanes)[y].re, row + x);
      for (int x = 0; x < second; x += lanes) store(tile_.strip(x / lanes)[y].im, row + second + x);
      T* const results = writer.open(pair_.top + y)[0];
      for_each_vector<lanes>(pair_.width(),
                             [&](Index x) { store_as(load<Floats>(row + x), results + x); });
      writer.close(pair_.top + y);
    }
  }

 private:
  using Reader = RowReader<LoadAs<T, Floats>>;

  const image::ConvolveByFftPlan& plan_;
  Tile pair_;
  ComplexTile tile_;
  Allocation row_;
};

}  // namespace

template <>
void kernel<this_target>(const image::KernelSpectrumPlan& plan, const Launch& /*launch*/) {
  const image::FftTile& shape = plan.tile;
  run_tasks(1, 1, [&](Index /*only*/) {
    const ComplexTile tile(shape);
    std::fill(tile.strip(0), tile.strip(tile.strips()),
              Complex{splat<Floats>(0), splat<Floats>(0)});
    // At negative offsets, so that each result lands on its window's first sample.
    const float* weight = plan.weights.data();
    for (int dx = 0; dx < plan.reach.width(); ++dx) {
      for (int dy = 0; dy < plan.reach.height(); ++dy) {
        const int x = -dx & (shape.width() - 1);
        Complex& item = tile.strip(x / lanes)[-dy & (shape.height() - 1)];
        reinterpret_cast<float*>(&item)[x % lanes] = *weight++;
      }
    }
    tile.transform_columns<false>();
    const Floats scale = splat<Floats>(1.0F / shape.area());
    tile.for_each_transformed_line([&](int y, const Complex* line) {
      for (int x = 0; x < shape.width(); ++x) {
        store(line[x].re * scale, plan.spectrum + x * shape.height() + y);
        store(line[x].im * scale, plan.spectrum + x * shape.height() + y + shape.area());
      }
    });
  });
}

template <>
void kernel<this_target>(const image::ConvolveByFftPlan& plan, const Launch& launch) {
  const RasterJob& job = plan.direct.job;
  const Tiling tiling{.ns_per_sample = job.cpu_ns,
                      .max_width = 2 * plan.result_width(),
                      .column_bytes = Index{sizeof(float)} * plan.tile.height(),
                      .halo_columns = 2 * plan.direct.reach.width(),
                      .height_multiple = plan.result_height(),
                      .width_multiple = 2 * plan.result_width(),
                      .max_height = plan.result_height()};
  with_sample_type(job.source, [&]<class T>(T) {
    for_each_tile(job.source, tiling, [&](const Tile& place) {
      launch.poll();
      const TilePair<T> pair(plan, place);
      const int real_samples = pair.read();
      if constexpr (std::is_same_v<T, float>) {
        if (!pair.is_safe(real_samples)) {
          return stencil_tile(job,
                              Convolution<T>{{}, plan.direct.reach, plan.direct.weights.data()},
                              place, launch);
        }
      }
      pair.convolve();
      pair.write();
    });
  });
}

}  // namespace abreast
