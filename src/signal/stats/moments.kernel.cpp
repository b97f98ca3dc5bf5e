#include "signal/stats/moments.hpp"

#include <limits>

#include "core/hints.hpp"
#include "core/target.hpp"
#include "lanes/lanes.hpp"
#include "schedules/workers.hpp"
#include "signal/types.hpp"

namespace abreast {
namespace {

using signal::MomentPyramid;
using signal::Moments;

template <class T, int Parts>
struct Leaf {
  signal::MomentPlan plan;

  static constexpr int size = 1 << MomentPyramid::leaf_bits;
  /// Partial sums, which a CPU takes side by side.
  static constexpr int ways = 8;
  using L = Reals<double>;
  static constexpr int width = width_of<L>;

  ABREAST_INLINE void operator()(Index task) const {
    const Index count = plan.pyramid.count_at(0);
    const Index channel = count == 1 ? task : plan.source.count == Parts ? 0 : task / count;
    const Index index = task - channel * count;
    const Index begin = index * size;
    const auto length = static_cast<int>(std::min<Index>(plan.source.length - begin, size));
    Moments moments;
    for (int part = 0; part < Parts; ++part) {
      const signal::Line<const T> line = plan.source.line<const T>(channel * Parts + part);
      // The pivot stands in for missing samples, since it adds nothing.
      double values[size];
      if (length == size && line.step == 1) {
        ABREAST_UNROLL_ON_GPU
        for (int i = 0; i < size; ++i) values[i] = line.first[begin + i];
      } else {
        ABREAST_UNROLL_ON_GPU
        for (int i = 0; i < size; ++i) values[i] = line[begin + (i < length ? i : 0)];
      }
      (part == 0 ? moments.pivot.re : moments.pivot.im) = values[0];
      add_up(values, part == 0 ? moments.sum.re : moments.sum.im, moments);
    }
    plan.pyramid.node(channel, 0, index) = moments;
  }

  ABREAST_INLINE static void add_up(const double (&values)[size], double& total, Moments& moments) {
    double sums[ways];
    double squares[ways];
    double peaks[ways];
    ABREAST_UNROLL
    for (int way = 0; way < ways; way += width) {
      L sum = splat<L>(0);
      L square = sum;
      L peak = sum;
      ABREAST_UNROLL
      for (int i = way; i < size; i += ways) {
        const L value = load<L>(values + i);
        const L offset = value - splat<L>(values[0]);
        sum = sum + offset;
        square = fma(offset, offset, square);
        const L magnitude = max(value, splat<L>(0) - value);
        peak = max(peak, keep_if(magnitude < splat<L>(std::numeric_limits<double>::infinity()),
                                 magnitude));
      }
      store(sum, sums + way);
      store(square, squares + way);
      store(peak, peaks + way);
    }
    ABREAST_UNROLL
    for (int way = 0; way < ways; ++way) {
      total += sums[way];
      moments.squares += squares[way];
      moments.peak = std::max(moments.peak, peaks[way]);
    }
  }
};

struct Branch {
  MomentPyramid pyramid;
  int level;

  ABREAST_INLINE void operator()(Index task) const {
    const Index channel = task / pyramid.count_at(level);
    const Index index = task % pyramid.count_at(level);
    const Index first = index << MomentPyramid::branch_bits;
    const Index end =
        std::min((index + 1) << MomentPyramid::branch_bits, pyramid.count_at(level - 1));
    const Index size = Index{1} << MomentPyramid::bits_at(level - 1);
    Moments moments = pyramid.node(channel, level - 1, first);
    for (Index child = first + 1; child < end; ++child) {
      moments.add(pyramid.node(channel, level - 1, child),
                  static_cast<double>(std::min(size, pyramid.length - child * size)));
    }
    pyramid.node(channel, level, index) = moments;
  }
};

}  // namespace

template <>
void kernel<this_target>(const signal::MomentPlan& plan, const Launch& launch) {
  const Index count = plan.source.channels() * plan.pyramid.count_at(plan.level);
  constexpr double node_ns = 30;
  if (plan.level > 0)
    return for_each_index(count, node_ns, launch, Branch{plan.pyramid, plan.level});
  signal::with_channel_type(plan.source.dtype, plan.source.parts, [&]<class T, int Parts>() {
    for_each_index(count, node_ns, launch, Leaf<T, Parts>{plan});
  });
}

}  // namespace abreast
