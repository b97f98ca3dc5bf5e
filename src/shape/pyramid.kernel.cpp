#include "shape/pyramid.hpp"
#include "core/target.hpp"
#include "schedules/runs.hpp"
#include "schedules/stencil.hpp"
#include "shape/gradient.hpp"

namespace abreast {
namespace {

using namespace shape;

/// Sobel's 5 x 5 filter, which is close to the derivative of a Gaussian of one pixel.
template <class T>
struct Gradients : StencilOp<T, Floats, std::int32_t> {
  static constexpr int rows = 4;
  static constexpr Reach reach = Reach::of_window(5, 5);

  ABREAST_INLINE static Floats smooth(const auto& at) {
    return fma(at(0), all(6), fma(at(-1) + at(1), all(4), at(-2) + at(2)));
  }
  ABREAST_INLINE static Floats slope(const auto& at) {
    return fma(at(1) - at(-1), all(2), at(2) - at(-2));
  }

  ABREAST_INLINE void operator()(const auto& window) const {
    Bundle<Floats, rows + 4> smoothed;
    Bundle<Floats, rows + 4> sloped;
    ABREAST_UNROLL
    for (int i = 0; i < rows + 4; ++i) {
      const auto along = [&](int dx) ABREAST_INLINE_LAMBDA { return window(i - 2, dx); };
      smoothed[i] = smooth(along);
      sloped[i] = slope(along);
      if (i < 4) continue;
      const Vec gradient{smooth([&](int dy) ABREAST_INLINE_LAMBDA { return sloped[i - 2 + dy]; }),
                         slope([&](int dy) ABREAST_INLINE_LAMBDA { return smoothed[i - 2 + dy]; })};
      window.put(i - 4, pack(gradient, is_axial));
    }
  }

  bool is_axial;
};

/// NaN is left out of a mean, or a few such pixels would blind the coarse levels.
template <class T>
struct Halve {
  static constexpr int width = width_of<Floats>;

  ABREAST_INLINE static Floats mean(const T* upper, const T* lower) {
    const auto total = [&](const auto& term) ABREAST_INLINE_LAMBDA {
      return add_neighbours(term(load<Floats>(upper)) + term(load<Floats>(lower)),
                            term(load<Floats>(upper + width)) + term(load<Floats>(lower + width)));
    };
    if constexpr (std::is_integral_v<T>) {
      return total([](Floats value) { return value; }) * all(0.25F);
    } else {
      return total([](Floats value) { return select(is_nan(value), all(0), value); }) /
             total([](Floats value) { return select(is_nan(value), all(0), all(1)); });
    }
  }

  ABREAST_INLINE void operator()(int y, int x) const {
    const auto* upper = reinterpret_cast<const T*>(source.row(0, 2 * y)) + 2 * x;
    const auto* lower =
        reinterpret_cast<const T*>(source.row(0, std::min<Index>(2 * y + 1, source.height - 1))) +
        2 * x;
    float* result = reinterpret_cast<float*>(target.row(0, y)) + x;
    const int last = static_cast<int>(source.width) - 2 * x - 1;
    if (last >= 2 * width - 1) return store(mean(upper, lower), result);
    T padded[2][2 * width];
    for (int i = 0; i < 2 * width; ++i) {
      padded[0][i] = upper[std::min(i, last)];
      padded[1][i] = lower[std::min(i, last)];
    }
    store(mean(padded[0], padded[1]), result);
  }

  Raster source;
  Raster target;
};

/// A row of the grid for each level, and a column for each step along its sides.
struct ClearMargins {
  static constexpr int margin = Field::margin;

  ABREAST_INLINE void operator()(int level, int step) const {
    const Field& field = fields[level];
    const int along = step - margin;
    for (int depth = 0; depth < margin; ++depth) {
      if (along < field.width + margin) {
        field.words[(depth - margin) * field.pitch + along] = 0;
        field.words[(field.height + depth) * field.pitch + along] = 0;
      }
      if (along >= 0 && along < field.height) {
        field.words[along * field.pitch + depth - margin] = 0;
        field.words[along * field.pitch + field.width + depth] = 0;
      }
    }
  }

  Field fields[max_levels];
};

}  // namespace

template <>
void kernel<this_target>(const PyramidPlan& plan, const Launch& launch) {
  ClearMargins clear{};
  std::copy_n(plan.fields, plan.levels, clear.fields);
  const int side = std::max(plan.fields[0].width, plan.fields[0].height) + 2 * Field::margin;
  for_each_run<1>(plan.levels, side, 0, launch, clear);

  for (int level = 0; level < plan.levels; ++level) {
    const Raster& image = plan.images[level];
    const Field& field = plan.fields[level];
    const Raster words = packed_raster(reinterpret_cast<std::byte*>(field.words), DType::int32, 1,
                                       image, field.pitch * Index{4});
    with_sample_type(image, [&]<class T>(T) {
      stencil({image, {words}, Border::nearest, 0, 0.7}, Gradients<T>{{}, field.is_axial}, launch);
      if (level + 1 == plan.levels) return;
      const Field& next = plan.fields[level + 1];
      for_each_run<width_of<Floats>>(next.height, next.width, 0.3, launch,
                                     Halve<T>{image, plan.images[level + 1]});
    });
  }
}

}  // namespace abreast
