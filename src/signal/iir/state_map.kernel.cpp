#include "core/table.hpp"
#include "core/target.hpp"
#include "schedules/workers.hpp"
#include "signal/iir/recursion.hpp"

namespace abreast {
namespace {

/// For one line of the result.
struct StateMap {
  signal::States from;
  signal::States to;
  int from_sections;
  int to_sections;
  const double* matrices;
  Index matrix_size;  ///< 0 if all share one.
  bool is_complex;

  ABREAST_INLINE double source(Index line, int section, int delay) const {
    if (from.lines.dtype == DType::float64) return from[line].get(section, delay);
    return from.lines.line<const float>(line)[delay];
  }

  ABREAST_INLINE void operator()(Index line) const {
    const double* factor = matrices + to.lines.channel_of(line) * matrix_size;
    for (int section = 0; section < to_sections; ++section) {
      for (int delay = 0; delay < to.lines.length; ++delay) {
        double sum = 0;
        for (int other = 0; other < from_sections; ++other) {
          for (int column = 0; column < from.lines.length; ++column) {
            sum += *factor++ * source(line, other, column);
            if (!is_complex) continue;
            const double turned = *factor++ * source(line ^ 1, other, column);
            sum += line % 2 == 0 ? -turned : turned;
          }
        }
        to[line].set(section, delay, sum);
      }
    }
  }
};

}  // namespace

template <>
void kernel<this_target>(const signal::StateMapPlan& plan, const Launch& launch) {
  const Table<double> matrices(plan.matrices, launch);
  const Index size = plan.from_sections * plan.from.lines.length * plan.to_sections *
                     plan.to.lines.length * (plan.is_complex ? 2 : 1);
  for_each_index(plan.to.lines.count, static_cast<double>(size), launch,
                 StateMap{plan.from, plan.to, plan.from_sections, plan.to_sections, matrices.data(),
                          std::ssize(plan.matrices) > size ? size : 0, plan.is_complex});
}

}  // namespace abreast
