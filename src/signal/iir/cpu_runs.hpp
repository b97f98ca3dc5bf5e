// The scan within a CPU's vectors: each lane takes a run of four chunks, transposed into the cache.
#pragma once

#include "lanes/cpu_rearrange.hpp"
#include "signal/cpu_lines.hpp"
#include "signal/iir/scan_steps.hpp"

namespace abreast::inline ABREAST_TARGET {

using signal::cpu_chunk;
using signal::cpu_run_chunks;
using signal::Line;
using signal::max_scan_sections;

constexpr int run_length = cpu_chunk * cpu_run_chunks;

/// The same values in every lane.
using Carry = SectionState<Reals<double>>[max_scan_sections];

struct Run {
  Index line = 0;
  Index index = 0;
  int length = 0;  ///< 0 in a lane without work.
};

/// One run in each lane. With a `Weave` of 2, each two lanes have the same run of two lines whose
/// samples alternate in memory.
template <class T, int Weave>
class RunGroup {
 public:
  using L = Reals<T>;
  static constexpr int lanes = width_of<L>;
  static constexpr int strips = lanes / Weave;
  static constexpr int strip_length = run_length * Weave;
  static constexpr int steps_per_turn = 8;
  static constexpr int turns_per_section = cpu_chunk / steps_per_turn;

  Run runs[lanes];

  using Spare = T[strips][strip_length];

  void read(const signal::Lines& source, Spare& spare) {
    const T* starts[strips];
    for (int strip = 0; strip < strips; ++strip) {
      const Run& run = runs[strip * Weave];
      const Line<const T> values = values_of<const T>(source, run);
      starts[strip] = is_whole(run, values) ? values.first : spare[strip];
      if (starts[strip] != spare[strip]) continue;
      read_values(values, 0, run.length * Weave, spare[strip]);
      std::fill(spare[strip] + run.length * Weave, spare[strip] + strip_length, T{0});
    }
    for (int at = 0; at < run_length; at += quad_samples) {
      const auto start_of = [&](int strip) ABREAST_INLINE_LAMBDA {
        return reinterpret_cast<const Element<Cells>*>(starts[strip] + at * Weave);
      };
      L* const first = &sample(at);
      if constexpr (quad_samples == 1) {
        *first = load_quads<1>(hn::DFromV<L>(), start_of, 0);
      } else {
        const Columns<Cells> columns = load_columns<Cells>(start_of);
        ABREAST_UNROLL
        for (int i = 0; i < quad_samples; ++i)
          first[i * cpu_run_chunks] = hn::BitCast(hn::DFromV<L>(), columns[i]);
      }
    }
  }

  void write(const signal::Lines& target, const ResultWriter<T>& writer, Spare& spare) {
    T* starts[strips];
    for (int strip = 0; strip < strips; ++strip) {
      const Run& run = runs[strip * Weave];
      const Line<T> values = values_of<T>(target, run);
      starts[strip] =
          is_whole(run, values) && !writer.bypasses_cache() ? values.first : spare[strip];
    }
    for (int at = 0; at < run_length; at += quad_samples) {
      const auto start_of = [&](int strip) ABREAST_INLINE_LAMBDA {
        return reinterpret_cast<Element<Cells>*>(starts[strip] + at * Weave);
      };
      const L* const first = &sample(at);
      if constexpr (quad_samples == 1) {
        store_quads<1>(*first, start_of, 0);
      } else {
        Columns<Cells> columns;
        ABREAST_UNROLL
        for (int i = 0; i < quad_samples; ++i)
          columns[i] = hn::BitCast(hn::DFromV<Cells>(), first[i * cpu_run_chunks]);
        store_columns<Cells>(columns, start_of);
      }
    }
    for (int strip = 0; strip < strips;) {
      if (starts[strip] != spare[strip]) {
        ++strip;
        continue;
      }
      const Run& run = runs[strip * Weave];
      const T* const results = spare[strip];
      // Runs that follow each other leave in one piece, since only whole cache lines can bypass it.
      Index count = 0;
      for (;
           strip < strips && starts[strip] == spare[strip] && runs[strip * Weave].line == run.line;
           ++strip) {
        count += runs[strip * Weave].length * Weave;
      }
      writer.write(results, count, values_of<T>(target, run));
    }
  }

  /// Finds the state that each chunk, and the whole run, leaves from rest.
  void weigh(const ScanTable<T>& table, Prefetcher& ahead) {
    const int sections = table.layout.sections;
    for (int section = 0; section < sections; ++section) {
      Bundle<SectionState<L>, cpu_run_chunks> sums;
      ABREAST_UNROLL
      for (int chunk = 0; chunk < cpu_run_chunks; ++chunk) sums[chunk] = {splat<L>(0), splat<L>(0)};
      const T* weights = table.weights() + 2 * section;
      for (const auto& row : samples_) {
        ABREAST_UNROLL
        for (int chunk = 0; chunk < cpu_run_chunks; ++chunk) {
          add_sample(sums[chunk], splat<L>(weights[0]), splat<L>(weights[1]),
                     held_in_register(row[chunk]));
        }
        weights += 2 * sections;
      }
      ABREAST_UNROLL
      for (int chunk = 0; chunk < cpu_run_chunks; ++chunk)
        states_[chunk + 1][section] = sums[chunk];
      ahead.advance();
    }
    SectionState<L> so_far[2][max_scan_sections];
    const SectionState<L>* before = states_[1];
    for (int chunk = 2; chunk <= cpu_run_chunks; ++chunk) {
      SectionState<L>* const sum = chunk == cpu_run_chunks ? states_[chunk] : so_far[chunk % 2];
      for (int section = 0; section < sections; ++section) sum[section] = states_[chunk][section];
      add_carried(sum, table.power(0), before, sections);
      before = sum;
    }
  }

  /// Gives the run in `lane` its true state, and moves `carry` past it.
  ABREAST_INLINE void carry_through(int lane, const ScanTable<T>& table, const Carry& before,
                                    Carry& after) {
    for (int section = 0; section < table.layout.sections; ++section) {
      const SectionState<L>& own = states_[cpu_run_chunks][section];
      after[section] = {splat<Reals<double>>(in_lane(own.u, lane)),
                        splat<Reals<double>>(in_lane(own.v, lane))};
      in_lane(states_[0][section].u, lane) = static_cast<T>(hn::GetLane(before[section].u));
      in_lane(states_[0][section].v, lane) = static_cast<T>(hn::GetLane(before[section].v));
    }
    add_carried(after, table.run_power(), before, table.layout.sections);
  }

  void rest(int lane) {
    for (SectionState<L>& state : states_[0]) in_lane(state.u, lane) = in_lane(state.v, lane) = 0;
  }

  void filter(const ScanTable<T>& table, Prefetcher& source_ahead, Prefetcher& target_ahead) {
    for (int chunk = 1; chunk < cpu_run_chunks; ++chunk) {
      add_carried(states_[chunk], table.power(0), states_[chunk - 1], table.layout.sections);
    }
    for (int section = 0; section < table.layout.sections; ++section) {
      run_section(splat_form<L>(table.forms()[section]), section, source_ahead, target_ahead);
    }
  }

  T sample(int at, int lane) { return in_lane(sample(at), lane); }

 private:
  /// What moves as one in a transposition.
  using Cells = std::conditional_t<Weave == 1, L, Reals<double>>;
  static constexpr int quad_samples = quad_size<T> / Weave;

  template <class Value>
  static Line<Value> values_of(const signal::Lines& lines, const Run& run) {
    const Line<Value> line = lines.line<Value>(run.line);
    return {&line[run.index * run_length], line.step / Weave};
  }

  /// Out of line, so that half of the form stays in memory and the states all fit registers.
  [[gnu::noinline]] void run_section(const signal::SectionForm<L>& form, int section,
                                     Prefetcher& source_ahead, Prefetcher& target_ahead) {
    const L p = form.p;
    const L q = form.q;
    const L r = form.r;
    Bundle<SectionState<L>, cpu_run_chunks> state;
    ABREAST_UNROLL
    for (int chunk = 0; chunk < cpu_run_chunks; ++chunk) state[chunk] = states_[chunk][section];
    for (int first = 0; first < cpu_chunk; first += steps_per_turn) {
      source_ahead.advance();
      target_ahead.advance();
      ABREAST_NO_UNROLL
      for (int step = first; step < first + steps_per_turn; ++step) {
        ABREAST_UNROLL
        for (int chunk = 0; chunk < cpu_run_chunks; ++chunk) {
          L& value = samples_[step][chunk];
          value = section_step<L>({p, q, r, form.f, form.g, form.d}, state[chunk],
                                  held_in_register(value));
        }
      }
    }
  }

  static bool is_whole(const Run& run, const auto& line) {
    return run.length == run_length && line.step == 1;
  }
  static T& in_lane(L& value, int lane) { return reinterpret_cast<T*>(&value)[lane]; }
  static T in_lane(const L& value, int lane) { return reinterpret_cast<const T*>(&value)[lane]; }
  L& sample(int at) { return samples_[at % cpu_chunk][at / cpu_chunk]; }

  L samples_[cpu_chunk][cpu_run_chunks];
  /// Entry i + 1 is what chunk i leaves from rest, the last for the whole run. Then entry i becomes
  /// the state before chunk i.
  SectionState<L> states_[cpu_run_chunks + 1][max_scan_sections];
};

}  // namespace abreast::inline ABREAST_TARGET
