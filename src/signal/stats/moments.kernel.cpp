#include "signal/stats/moments.hpp"

#include <limits>

#include "core/target.hpp"
#include "schedules/workers.hpp"
#include "signal/types.hpp"

namespace abreast {
namespace {

using signal::MomentPyramid;
using signal::Moments;

template <class T, int Parts>
struct Leaf {
  signal::MomentPlan plan;

  ABREAST_INLINE static double finite_size(double value) {
    return std::abs(value) <= std::numeric_limits<double>::max() ? std::abs(value) : 0;
  }

  ABREAST_INLINE void operator()(Index task) const {
    const Index count = plan.pyramid.count_at(0);
    const signal::Channel<const T, Parts> channel(plan.source, task / count);
    const Index begin = task % count << MomentPyramid::leaf_bits;
    const Index end = std::min(begin + (1 << MomentPyramid::leaf_bits), plan.source.length);
    Moments moments{channel[begin]};
    for (Index at = begin; at < end; ++at) {
      const signal::Sample sample = channel[at];
      moments.add<Parts>(sample);
      moments.peak = std::max(moments.peak, std::max(finite_size(sample.re), finite_size(sample.im)));
    }
    plan.pyramid.node(task / count, 0, task % count) = moments;
  }
};

struct Branch {
  MomentPyramid pyramid;
  int level;

  ABREAST_INLINE void operator()(Index task) const {
    const Index channel = task / pyramid.count_at(level);
    const Index index = task % pyramid.count_at(level);
    const Index first = index << MomentPyramid::branch_bits;
    const Index end = std::min((index + 1) << MomentPyramid::branch_bits, pyramid.count_at(level - 1));
    const Index size = Index{1} << MomentPyramid::bits_at(level - 1);
    Moments moments = pyramid.node(channel, level - 1, first);
    for (Index child = first + 1; child < end; ++child) {
      moments.add(pyramid.node(channel, level - 1, child), static_cast<double>(std::min(size, pyramid.length - child * size)));
    }
    pyramid.node(channel, level, index) = moments;
  }
};

}  // namespace

template <>
void kernel<this_target>(const signal::MomentPlan& plan, const Launch& launch) {
  const Index count = plan.source.channels() * plan.pyramid.count_at(plan.level);
  constexpr double node_ns = 30;
  if (plan.level > 0) return for_each_index(count, node_ns, launch, Branch{plan.pyramid, plan.level});
  signal::with_channel_type(plan.source.dtype, plan.source.parts, [&]<class T, int Parts>() {
    for_each_index(count, node_ns, launch, Leaf<T, Parts>{plan});
  });
}

}  // namespace abreast
