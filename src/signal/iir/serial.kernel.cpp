#include "signal/iir/serial.hpp"

#include "core/hints.hpp"
#include "core/pool.hpp"
#include "core/table.hpp"
#include "core/target.hpp"
#include "lanes/fft.hpp"
#include "schedules/workers.hpp"
#include "signal/iir/direct_form.hpp"
#include "signal/types.hpp"

#if !ABREAST_ON_GPU
#include "core/flush_denormals.hpp"
#endif

namespace abreast {
namespace {

/// `Parts` is 2 for complex arithmetic. Otherwise each line is filtered by itself.
template <class T, int Parts, class Doubles>
struct SerialFilter {
  static constexpr int lanes = std::is_same_v<Doubles, double> ? 1 : width_of<Reals<double>>;
  using Value = std::conditional_t<Parts == 2, ComplexOf<Doubles>, Doubles>;
  /// Samples that pass through a section while its coefficients are in registers.
  static constexpr int batch = 8;
  static constexpr int staged = ABREAST_ON_GPU ? batch : 8 * batch;

  signal::RecursionJob job;
  const double* coefficients;
  Index filter_size;  ///< 0 if all share one.
  int sections;
  int order;
  Index units;

  ABREAST_PORTABLE int coefficient_count() const { return 2 * (order + 1); }
  ABREAST_PORTABLE int section_slots() const { return coefficient_count() + order; }

  /// The last unit stands in for those that a group lacks.
  ABREAST_INLINE Index line_of(Index group, int lane, int part) const {
    return std::min(group * lanes + lane, units - 1) * Parts + part;
  }

  ABREAST_INLINE static double& part_of(Value& value, int lane, int part) {
    return reinterpret_cast<double*>(&value)[part * lanes + lane];
  }

  ABREAST_INLINE static void for_each_part(const auto& visit) {
    ABREAST_UNROLL
    for (int part = 0; part < Parts; ++part) {
      ABREAST_UNROLL
      for (int lane = 0; lane < lanes; ++lane) visit(lane, part);
    }
  }

  ABREAST_INLINE void operator()(Index group, const Slots<Value>& slots, const auto& poll) const {
#if !ABREAST_ON_GPU
    const FlushDenormals mode;
#endif
    signal::Line<const T> sources[Parts][lanes];
    signal::Line<T> targets[Parts][lanes];
    for_each_part([&](int lane, int part) {
      const Index line = line_of(group, lane, part);
      sources[part][lane] = job.source.line<const T>(line);
      targets[part][lane] = job.target.line<T>(line);
      load_filter(line, lane, part, slots);
    });
    const auto own_lanes = static_cast<int>(std::min<Index>(units - group * lanes, lanes));
    Value values[staged] = {};
    for (Index begin = 0; begin < job.source.length; begin += staged) {
      if (begin % 1024 == 0) poll();
      const auto count = static_cast<int>(std::min<Index>(staged, job.source.length - begin));
      const auto for_each_sample = [&](const auto& visit) {
        for_each_part([&](int lane, int part) {
          if (lane > 0 && lane >= own_lanes) return;
          ABREAST_UNROLL_ON_GPU
          for (int i = 0; i < staged; ++i) {
            if (i < count) visit(i, lane, part);
          }
        });
      };
      for_each_sample([&](int i, int lane, int part) {
        part_of(values[i], lane, part) = sources[part][lane][begin + i];
      });
      for (int first = 0; first < staged && first < count; first += batch) {
        run_batch(slots, values + first, count - first);
      }
      for_each_sample([&](int i, int lane, int part) {
        targets[part][lane][begin + i] = static_cast<T>(part_of(values[i], lane, part));
      });
    }
    if (!job.final.exist()) return;
    for_each_part([&](int lane, int part) {
      if (lane >= own_lanes) return;
      const signal::Delays final = job.final[line_of(group, lane, part)];
      for_each_delay(slots, [&](int section, int delay, Value& slot) {
        final.set(section, delay, part_of(slot, lane, part));
      });
    });
  }

  ABREAST_INLINE void for_each_delay(const Slots<Value>& slots, const auto& visit) const {
    for (int section = 0; section < sections; ++section) {
      for (int delay = 0; delay < order; ++delay) {
        visit(section, delay, slots[section * section_slots() + coefficient_count() + delay]);
      }
    }
  }

  ABREAST_INLINE void load_filter(Index line, int lane, int part, const Slots<Value>& slots) const {
    const double* next = coefficients + job.source.channel_of(line) * filter_size + part;
    for (int section = 0; section < sections; ++section) {
      for (int i = 0; i < coefficient_count(); ++i, next += Parts) {
        part_of(slots[section * section_slots() + i], lane, part) = *next;
      }
    }
    const signal::Delays initial = job.initial[line];
    for_each_delay(slots, [&](int section, int delay, Value& slot) {
      part_of(slot, lane, part) = initial.get(section, delay);
    });
  }

  ABREAST_INLINE void run_batch(const Slots<Value>& slots, Value* values, int count) const {
    for (int section = 0; section < sections; ++section) {
      const Slots<Value> own = slots.from(section * section_slots());
      const Slots<Value> delays = own.from(coefficient_count());
      if (order == 1) {
        run_in_registers<1>(own, delays, values, count);
      } else if (order == 2) {
        run_in_registers<2>(own, delays, values, count);
      } else {
        ABREAST_UNROLL_ON_GPU
        for (int i = 0; i < batch; ++i) {
          if (i < count) values[i] = direct_step(order, own, delays, values[i]);
        }
      }
    }
  }

  template <int Order>
  ABREAST_INLINE static void run_in_registers(const Slots<Value>& own, const Slots<Value>& delays,
                                              Value* values, int count) {
    Bundle<Value, 2 * (Order + 1)> held;
    Bundle<Value, Order> state;
    ABREAST_UNROLL
    for (int i = 0; i < 2 * (Order + 1); ++i) held[i] = own[i];
    ABREAST_UNROLL
    for (int i = 0; i < Order; ++i) state[i] = delays[i];
    ABREAST_UNROLL
    for (int i = 0; i < batch; ++i) {
      if (i < count) values[i] = direct_step(Order, held, state, values[i]);
    }
    ABREAST_UNROLL
    for (int i = 0; i < Order; ++i) delays[i] = state[i];
  }
};

template <class T, int Parts, class Doubles>
void run(const signal::SerialPlan& plan, const Launch& launch) {
  const signal::Cascade& cascade = plan.cascade;
  const Table<double> coefficients(cascade.values, launch);
  using Filter = SerialFilter<T, Parts, Doubles>;
  const Filter filter{plan.job,
                      coefficients.data(),
                      cascade.filters > 1 ? std::ssize(cascade.filter(0)) : 0,
                      cascade.sections,
                      cascade.order,
                      plan.job.source.count / Parts};
  const auto steps = static_cast<double>(plan.job.source.length * cascade.sections * cascade.order);
  for_each_with_slots<typename Filter::Value>(ceil_div(filter.units, Filter::lanes),
                                              cascade.sections * filter.section_slots(),
                                              steps * Parts * Parts, launch, filter);
}

}  // namespace

template <>
void kernel<this_target>(const signal::SerialPlan& plan, const Launch& launch) {
  signal::with_channel_type(plan.job.target.dtype, plan.cascade.parts(), [&]<class T, int Parts>() {
    // Few channels of a high order are better served by vectors along the delays, which the
    // compiler makes.
    constexpr int least_long_order = 24;
    if constexpr (Parts == 1) {
      if (plan.cascade.order >= least_long_order && plan.job.source.count < width_of<Reals<double>>)
        return run<T, 1, double>(plan, launch);
    }
    run<T, Parts, Reals<double>>(plan, launch);
  });
}

}  // namespace abreast
