#include <limits>

#include "core/target.hpp"
#include "schedules/workers.hpp"
#include "signal/stats/products.hpp"
#include "signal/types.hpp"

namespace abreast {
namespace {

template <class T, int Parts>
struct Coefficients {
  /// Neighbours in a row for each task.
  static constexpr int run = ABREAST_ON_GPU ? 1 : 256;
  signal::CoefficientPlan plan;

  ABREAST_INLINE double total(Index row, Index column) const {
    const signal::ProductPlan& products = plan.products;
    const bool mirrors = products.is_symmetric && row > column;
    double sum = 0;
    for (Index split = 0; split < products.splits; ++split) {
      sum += products.row_of_sums<T>(split, mirrors ? column : row)[mirrors ? row : column];
    }
    return sum;
  }

  ABREAST_INLINE static T bounded(double value) {
    return std::isnan(value) ? std::numeric_limits<T>::quiet_NaN()
                             : static_cast<T>(std::clamp(value, -1.0, 1.0));
  }

  ABREAST_INLINE void operator()(Index task) const {
    const Index row = task / ceil_div(plan.target.length, run);
    const Index first = task % ceil_div(plan.target.length, run) * run;
    const signal::Line<T> results = plan.target.line<T>(row * Parts);
    for (Index column = first; column < std::min(first + run, plan.target.length); ++column) {
      double re = total(row * Parts, column * Parts);
      if constexpr (Parts == 2) {
        re += total(2 * row + 1, 2 * column + 1);
        (&results[column])[1] =
            bounded(total(2 * row + 1, 2 * column) - total(2 * row, 2 * column + 1));
      }
      const bool is_itself = plan.products.is_symmetric && row == column && !std::isnan(re);
      results[column] = is_itself ? 1 : bounded(re);
    }
  }
};

}  // namespace

template <>
void kernel<this_target>(const signal::CoefficientPlan& plan, const Launch& launch) {
  signal::with_channel_type(plan.target.dtype, plan.target.parts, [&]<class T, int Parts>() {
    using Body = Coefficients<T, Parts>;
    const Index work = std::min<Index>(Body::run, plan.target.length) * plan.products.splits;
    for_each_index(plan.target.channels() * ceil_div(plan.target.length, Body::run),
                   2.0 * static_cast<double>(work), launch, Body{plan});
  });
}

}  // namespace abreast
