#include <cmath>
#include <limits>

#include "core/target.hpp"
#include "schedules/workers.hpp"
#include "signal/fft/convolution.hpp"
#include "signal/types.hpp"

namespace abreast {
namespace {

/// For a stretch of one line's values. Each is at least as long as the reach, so that no result is
/// written more than twice.
template <class T>
struct SpreadDamage {
  signal::DamagePlan plan;
  Index stretch;

  ABREAST_INLINE void operator()(Index task) const {
    if (*plan.damage == 0) return;
    const signal::Lines& source = plan.source;
    const Index line = task % plan.target.count;
    const Index channel = source.channels() == 1 ? 0 : plan.target.channel_of(line);
    const signal::Line<const T> first_part =
        source.line<const T>(plan.mixes_parts ? channel * source.parts : line);
    const signal::Line<const T> last_part =
        source.line<const T>(plan.mixes_parts ? (channel + 1) * source.parts - 1 : line);
    const signal::Line<T> target = plan.target.line<T>(line);
    const Index begin = task / plan.target.count * stretch;
    Index next = 0;
    for (Index at = begin; at < std::min(begin + stretch, source.length); ++at) {
      if (std::isfinite(first_part[at]) && std::isfinite(last_part[at])) continue;
      const Index end = std::min(at + plan.reach - plan.first_result, plan.target.length);
      for (next = std::max(next, at - plan.first_result); next < end; ++next) {
        target[next] = std::numeric_limits<T>::quiet_NaN();
      }
    }
  }
};

}  // namespace

template <>
void kernel<this_target>(const signal::DamagePlan& plan, const Launch& launch) {
  if (!ABREAST_ON_GPU && *plan.damage == 0) return;
  const Index stretch = std::max<Index>(plan.reach, 4096);
  signal::with_float_type(plan.target.dtype, [&]<class T>(T) {
    for_each_index(ceil_div(plan.source.length, stretch) * plan.target.count,
                   static_cast<double>(stretch), launch, SpreadDamage<T>{plan, stretch});
  });
}

}  // namespace abreast
