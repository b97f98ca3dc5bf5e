#include "signal/fir/lags.hpp"

#include <cmath>
#include <limits>

#include "core/target.hpp"
#include "lanes/lanes.hpp"
#include "schedules/workers.hpp"
#include "signal/types.hpp"

namespace abreast {
namespace {

constexpr int piece = 1024;

/// What one piece of the kernel adds to a result in each lane.
template <class T>
struct PieceSums {
  using L = Reals<T>;
  static constexpr int lanes = width_of<L>;
  /// Sums that take the taps in turn, so that none waits for the one before.
  static constexpr int ways = 8;

  signal::LagPlan plan;
  Index groups;
  Index pieces;
  T* sums;  ///< By line, piece and result.

  ABREAST_INLINE void operator()(Index task) const {
    const Index line = task / groups / pieces;
    const Index first_tap = task / groups % pieces * piece;
    const Index result = plan.first + task % groups * lanes;
    const signal::Line<const T> taps =
        plan.kernel.line<const T>(plan.kernel.count == 1 ? 0 : plan.signal.channel_of(line));
    const T* const samples = plan.signal.line<const T>(line).first;
    const Index newest = result - first_tap;
    if (first_tap + piece > plan.kernel.length || newest < piece - 1 ||
        newest + lanes > plan.signal.length) {
      for (int lane = 0; lane < lanes; ++lane)
        sums[task * lanes + lane] = sum_at_edge(taps, first_tap, samples, newest + lane);
      return;
    }
    Bundle<L, ways> partial;
    ABREAST_UNROLL
    for (int way = 0; way < ways; ++way) partial[way] = splat<L>(0);
    for (int tap = 0; tap < piece; tap += ways) {
      ABREAST_UNROLL
      for (int way = 0; way < ways; ++way) {
        partial[way] = fma(splat<L>(taps[first_tap + tap + way]),
                           load<L>(samples + newest - tap - way), partial[way]);
      }
    }
    store(total(partial), sums + task * lanes);
  }

  ABREAST_INLINE T sum_at_edge(const signal::Line<const T>& taps, Index first_tap, const T* samples,
                               Index newest) const {
    const Index begin = std::max<Index>(newest + 1 - plan.signal.length, 0);
    const Index end = std::min(std::min<Index>(piece, plan.kernel.length - first_tap), newest + 1);
    Bundle<T, ways> partial{};
    for (Index tap = begin; tap < end; ++tap) {
      partial[static_cast<int>(tap % ways)] = std::fma(taps[first_tap + tap], samples[newest - tap],
                                                       partial[static_cast<int>(tap % ways)]);
    }
    return total(partial);
  }

  template <class V>
  ABREAST_INLINE static V total(const Bundle<V, ways>& partial) {
    V sum = partial[0];
    ABREAST_UNROLL
    for (int way = 1; way < ways; ++way) sum = sum + partial[way];
    return sum;
  }
};

/// Adds up a batch of pieces for one result.
template <class T>
struct BatchSums {
  static constexpr Index batch = 256;
  PieceSums<T> pieces;
  Index batches;
  double* sums;  ///< By line, batch and result.

  ABREAST_INLINE void operator()(Index task) const {
    const Index results = pieces.plan.target.length;
    const Index pitch = pieces.groups * pieces.lanes;
    const T* const own =
        pieces.sums + task / results / batches * pieces.pieces * pitch + task % results;
    const Index first = task / results % batches * batch;
    double sum = 0;
    for (Index index = first; index < std::min(first + batch, pieces.pieces); ++index)
      sum += own[index * pitch];
    sums[task] = sum;
  }
};

template <class T>
struct Totals {
  signal::Lines target;
  Index batches;
  const double* sums;

  ABREAST_INLINE void operator()(Index task) const {
    const Index line = task / target.length;
    const Index result = task % target.length;
    double sum = 0;
    for (Index index = 0; index < batches; ++index)
      sum += sums[(line * batches + index) * target.length + result];
    target.line<T>(line)[result] =
        std::isnan(sum) ? std::numeric_limits<T>::quiet_NaN() : static_cast<T>(sum);
  }
};

}  // namespace

template <>
void kernel<this_target>(const signal::LagPlan& plan, const Launch& launch) {
  signal::with_float_type(plan.target.dtype, [&]<class T>(T) {
    const Index groups = ceil_div(plan.target.length, PieceSums<T>::lanes);
    const Index pieces = ceil_div(plan.kernel.length, piece);
    const Index tasks = plan.target.count * pieces * groups;
    const Allocation sums(tasks * Index{sizeof(Reals<T>)}, launch.device, launch.stream);
    const PieceSums<T> body{plan, groups, pieces, sums.data<T>()};
    for_each_index(tasks, 0.4 * piece, launch, body);
    const Index batches = ceil_div(pieces, BatchSums<T>::batch);
    const Allocation batch_sums(plan.target.size() * batches * Index{sizeof(double)}, launch.device,
                                launch.stream);
    for_each_index(plan.target.size() * batches, BatchSums<T>::batch, launch,
                   BatchSums<T>{body, batches, batch_sums.data<double>()});
    for_each_index(plan.target.size(), static_cast<double>(batches), launch,
                   Totals<T>{plan.target, batches, batch_sums.data<double>()});
  });
}

}  // namespace abreast
