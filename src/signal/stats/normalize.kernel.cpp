#include "signal/stats/normalize.hpp"

#include <limits>

#include "core/table.hpp"
#include "core/target.hpp"
#include "lanes/square_root.hpp"
#include "schedules/workers.hpp"
#include "signal/types.hpp"

namespace abreast {
namespace {

using signal::MomentPyramid;
using signal::Moments;
using signal::Sample;

/// For a few neighbouring stretches. They share a core, and each adds samples on both sides of it,
/// so that nothing is ever subtracted.
template <class T, int Parts>
struct Normalize {
  using L = Reals<double>;
  static constexpr int width = width_of<L>;
  using Source = signal::Channel<const double, Parts>;
  static constexpr int most_stretches = 1 << MomentPyramid::leaf_bits;
  /// Where a stretch varies by less than this of the peaks around it, its product is mostly their
  /// rounding errors. For a short pattern it is summed again; for a long one it counts as flat.
  static constexpr double faint = 1e-10;
  static constexpr Index most_summed_again = 256;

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
    // By stretch. The parts of each product become those of its coefficient.
    double spreads[most_stretches];
    double parts[Parts][most_stretches];
    Moments left{right.pivot};
    for (int i = count - 1; i >= 0; --i) {
      left.add<Parts>(samples[first + i]);
      spreads[i] = left.squares;
      parts[0][i] = left.sum.re;
      if constexpr (Parts == 2) parts[1][i] = left.sum.im;
    }
    const double floor = faint * peak_near(channel, first);
    const double one_over_length = 1 / static_cast<double>(length);
    for (int i = 0; i < count; ++i) {
      if (i > 0) right.add<Parts>(samples[first + length + i - 1]);
      const Sample sum{parts[0][i] + right.sum.re,
                       Parts == 2 ? parts[Parts - 1][i] + right.sum.im : 0};
      spreads[i] = Moments{{}, sum, spreads[i] + right.squares}.spread(one_over_length);
      const bool is_faint = spreads[i] < floor * floor && spreads[i] > 0;
      const Sample own = !is_faint ? product[first + i]
                         : length > most_summed_again
                             ? Sample()
                             : exact_product(samples, first + i, right.pivot);
      parts[0][i] = own.re;
      if constexpr (Parts == 2) parts[1][i] = own.im;
    }
    for (int i = count; i % width != 0; ++i) {
      spreads[i] = 0;
      for (auto& part : parts) part[i] = 0;
    }
    for (int i = 0; i < count; i += width) divide(parts, spreads, i);
    for (int i = 0; i < count; ++i) {
      for (int part = 0; part < Parts; ++part)
        (&results[first + i])[part] = static_cast<T>(parts[part][i]);
    }
  }

  ABREAST_INLINE static void divide(double (&parts)[Parts][most_stretches], const double* spreads,
                                    int at) {
    const L spread = load<L>(spreads + at);
    const L re = load<L>(parts[0] + at);
    const L im = Parts == 2 ? load<L>(parts[Parts - 1] + at) : splat<L>(0);
    // Rounding must not take a coefficient beyond 1.
    const L norm = square_root(max(spread, fma(re, re, im * im)));
    ABREAST_UNROLL
    for (int part = 0; part < Parts; ++part) {
      const L value = keep_if(splat<L>(0) < spread, (part == 0 ? re : im) / norm + splat<L>(0));
      const L nan = splat<L>(std::numeric_limits<double>::quiet_NaN());
      store(select(either(is_nan(spread * splat<L>(0)), is_nan(value)), nan, value),
            parts[part] + at);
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
    for (Index index = std::max<Index>(first - error_reach, 0) >> bits; index <= last >> bits;
         ++index) {
      peak = std::max(peak, pyramid.node(channel, level, index).peak);
    }
    return peak;
  }

  ABREAST_INLINE Sample exact_product(const Source& samples, Index first,
                                      const Sample& pivot) const {
    Sample sum;
    for (Index i = 0; i < length; ++i) {
      const Sample offset = samples[first + i] - pivot;
      const Sample weight{pattern[i * Parts], Parts == 2 ? pattern[i * Parts + 1] : 0};
      // GCC fuses a complex product even with contraction off, so all targets do.
      sum.re = std::fma(offset.re, weight.re, sum.re);
      if (Parts == 1) continue;
      sum.re = std::fma(offset.im, weight.im, sum.re);
      sum.im = std::fma(-offset.re, weight.im, std::fma(offset.im, weight.re, sum.im));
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
    const auto stretches =
        static_cast<int>(std::min<Index>(length, Normalize<T, Parts>::most_stretches));
    for_each_index(plan.target.channels() * ceil_div(plan.target.length, stretches),
                   5.0 * stretches, launch,
                   Normalize<T, Parts>{plan.source, plan.products, plan.target, plan.pyramid,
                                       pattern.data(), length, plan.error_reach, stretches});
  });
}

}  // namespace abreast
