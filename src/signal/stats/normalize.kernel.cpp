#include "signal/stats/normalize.hpp"

#include <limits>

#include "core/table.hpp"
#include "core/target.hpp"
#include "schedules/workers.hpp"
#include "signal/types.hpp"

namespace abreast {
namespace {

using signal::MomentPyramid;
using signal::Moments;
using signal::Sample;

/// For a few neighbouring stretches. They share a core, and each adds samples on both sides of it, so
/// that nothing is ever subtracted.
template <class T, int Parts>
struct Normalize {
  using Source = signal::Channel<const double, Parts>;
  static constexpr int most_stretches = 1 << MomentPyramid::leaf_bits;
  /// Where a stretch varies by less than this of the peaks around it, its product is mostly their
  /// rounding errors.
  static constexpr double faint = sizeof(T) == 4 ? 1e-8 : 1e-5;

  signal::Lines source;
  signal::Lines products;
  signal::Lines target;
  MomentPyramid pyramid;
  const double* pattern;
  Index length;
  Index error_reach;
  int stretches;

  ABREAST_INLINE void operator()(Index task) const {
    const Index channel = task % target.channels();
    const Index first = task / target.channels() * stretches;
    const auto count = static_cast<int>(std::min<Index>(stretches, target.length - first));
    const Source samples(source, channel);
    const Source product(products, channel);
    const signal::Line<T> results = target.line<T>(channel * Parts);

    Moments right = core(channel, samples, first + count - 1, first + length);
    Sample left_sums[most_stretches];
    double left_squares[most_stretches];
    Moments left{right.pivot};
    for (int i = count - 1; i >= 0; --i) {
      left.add<Parts>(samples[first + i]);
      left_sums[i] = left.sum;
      left_squares[i] = left.squares;
    }
    const double floor = faint * peak_near(channel, first);
    const double one_over_length = 1 / static_cast<double>(length);
    for (int i = 0; i < count; ++i) {
      if (i > 0) right.add<Parts>(samples[first + length + i - 1]);
      const Moments whole{{}, {left_sums[i].re + right.sum.re, left_sums[i].im + right.sum.im}, left_squares[i] + right.squares};
      const double spread = whole.spread(one_over_length);
      const bool is_faint = spread > 0 && spread < floor * floor;
      put(&results[first + i], is_faint ? exact_product(samples, first + i, right.pivot) : product[first + i], spread);
    }
  }

  ABREAST_INLINE static void put(T* result, const Sample& product, double spread) {
    // Rounding must not take a coefficient beyond 1.
    const double scale = spread <= 0 ? 0 : 1 / std::sqrt(std::max(spread, product.dot(product)));
    for (int part = 0; part < Parts; ++part) {
      const double value = (part == 0 ? product.re : product.im) * scale + 0.0;
      result[part] = std::isnan(value) ? std::numeric_limits<T>::quiet_NaN() : static_cast<T>(std::clamp(value, -1.0, 1.0));
    }
  }

  ABREAST_INLINE Moments core(Index channel, const Source& samples, Index at, Index end) const {
    Moments moments{samples[at]};
    const auto fits = [&](int level) {
      const Index size = Index{1} << MomentPyramid::bits_at(level);
      return level < pyramid.levels && (at & (size - 1)) == 0 && at + size <= end;
    };
    while (at < end) {
      if (!fits(0)) {
        moments.add<Parts>(samples[at++]);
        continue;
      }
      int level = 0;
      while (fits(level + 1)) ++level;
      const int bits = MomentPyramid::bits_at(level);
      moments.add(pyramid.node(channel, level, at >> bits), static_cast<double>(Index{1} << bits));
      at += Index{1} << bits;
    }
    return moments;
  }

  ABREAST_INLINE double peak_near(Index channel, Index first) const {
    const int level = pyramid.levels - 1;
    const int bits = MomentPyramid::bits_at(level);
    const Index last = std::min(first + stretches + length + error_reach, source.length - 1);
    double peak = 0;
    for (Index index = std::max<Index>(first - error_reach, 0) >> bits; index <= last >> bits; ++index) {
      peak = std::max(peak, pyramid.node(channel, level, index).peak);
    }
    return peak;
  }

  ABREAST_INLINE Sample exact_product(const Source& samples, Index first, const Sample& pivot) const {
    Sample sum;
    for (Index i = 0; i < length; ++i) {
      const Sample offset = samples[first + i] - pivot;
      const Sample weight{pattern[i * Parts], Parts == 2 ? pattern[i * Parts + 1] : 0};
      sum.re += offset.dot(weight);
      if (Parts == 2) sum.im += offset.im * weight.re - offset.re * weight.im;
    }
    return sum;
  }
};

}  // namespace

template <>
void kernel<this_target>(const signal::NormalizePlan& plan, const Launch& launch) {
  const Table<double> pattern(plan.pattern, launch);
  signal::with_channel_type(plan.target.dtype, plan.target.parts, [&]<class T, int Parts>() {
    const Index length = std::ssize(plan.pattern) / Parts;
    const auto stretches = static_cast<int>(std::min<Index>(length, Normalize<T, Parts>::most_stretches));
    for_each_index(plan.target.channels() * ceil_div(plan.target.length, stretches), 5.0 * stretches, launch,
                   Normalize<T, Parts>{plan.source, plan.products, plan.target, plan.pyramid, pattern.data(), length,
                                       plan.error_reach, stretches});
  });
}

}  // namespace abreast
