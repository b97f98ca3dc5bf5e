// The arithmetic of scan.hpp.
#pragma once

#include "core/hints.hpp"
#include "lanes/lanes.hpp"
#include "signal/iir/direct_form.hpp"
#include "signal/iir/scan.hpp"

namespace abreast::inline ABREAST_TARGET {

template <class L>
struct SectionState {
  L u;
  L v;
};

/// One filter's table.
template <class T>
struct ScanTable {
  const std::byte* bytes;
  signal::ScanLayout<T> layout;

  template <class Part>
  ABREAST_INLINE const Part* at(int offset) const {
    return reinterpret_cast<const Part*>(bytes + offset);
  }
  ABREAST_INLINE const auto* forms() const { return at<signal::SectionForm<T>>(0); }
  ABREAST_INLINE const T* weights() const { return at<T>(layout.weights()); }
  ABREAST_INLINE const auto* power(int bits) const {
    return at<signal::Coupling<T>>(layout.power(bits));
  }
  ABREAST_INLINE const auto* run_power() const {
    return at<signal::Coupling<double>>(layout.run_power());
  }
  ABREAST_INLINE const auto* exact() const {
    return at<signal::ExactSection>(layout.exact_sections());
  }
};

template <class L>
ABREAST_INLINE signal::SectionForm<L> splat_form(const signal::SectionForm<Element<L>>& form) {
  return {splat<L>(form.p), splat<L>(form.q), splat<L>(form.r),
          splat<L>(form.f), splat<L>(form.g), splat<L>(form.d)};
}

template <class L>
ABREAST_INLINE L section_step(const signal::SectionForm<L>& form, SectionState<L>& state, L x) {
  const L y = fma(form.d, x, state.u);
  state = {fma(form.p, state.u, fma(form.f, x, state.v)),
           fma(form.q, state.u, fma(form.r, state.v, form.g * x))};
  return y;
}

template <class L>
ABREAST_INLINE void add_sample(SectionState<L>& sum, L u_weight, L v_weight, L x) {
  sum = {fma(u_weight, x, sum.u), fma(v_weight, x, sum.v)};
}

/// sum += matrix * state. `sections` may be a constant, which unrolls the loops.
template <class T, class L>
ABREAST_INLINE void add_carried(SectionState<L>* sum, const signal::Coupling<T>* matrix,
                                const SectionState<L>* state, auto sections) {
  ABREAST_UNROLL_ON_GPU
  for (int to = 0; to < sections; ++to) {
    SectionState<L> total = sum[to];
    ABREAST_UNROLL_ON_GPU
    for (int from = 0; from <= to; ++from) {
      const signal::Coupling<T>& coupling = matrix[signal::coupling_count(to) + from];
      add_sample(total, splat<L>(coupling.u_from_u), splat<L>(coupling.v_from_u), state[from].u);
      add_sample(total, splat<L>(coupling.u_from_v), splat<L>(coupling.v_from_v), state[from].v);
    }
    sum[to] = total;
  }
}

ABREAST_INLINE SectionState<double> initial_state(const signal::Delays& delays, int index,
                                                  const signal::ExactSection& section) {
  const double u = section.scale * delays.get(index, 0);
  return {u, section.scale * delays.get(index, 1) + section.r * u};
}

/// Writes the line's final state, given the state before its last `count` samples. These are
/// filtered again in double precision, since a stream of short blocks would add their errors up.
template <class T>
ABREAST_INLINE void write_final_state(const signal::Delays& final, const ScanTable<T>& table,
                                      const SectionState<double>* before, int count,
                                      const auto& sample_at) {
  const signal::ExactSection* const exact = table.exact();
  double delays[signal::max_scan_sections][2];
  for (int index = 0; index < table.layout.sections; ++index) {
    delays[index][0] = before[index].u;
    delays[index][1] = before[index].v - exact[index].r * before[index].u;
  }
  for (int sample = 0; sample < count; ++sample) {
    double value = sample_at(sample);
    for (int index = 0; index < table.layout.sections; ++index) {
      value = direct_step(2, exact[index].direct_form, delays[index], value);
    }
  }
  for (int index = 0; index < table.layout.sections; ++index) {
    final.set(index, 0, delays[index][0] / exact[index].scale);
    final.set(index, 1, delays[index][1] / exact[index].scale);
  }
}

}  // namespace abreast::inline ABREAST_TARGET
