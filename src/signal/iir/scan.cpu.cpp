// A lane takes a run of four chunks, transposed into the cache. Threads take batches of runs in
// order, and hand each line's state on through a relay. Every run is computed alike whatever its
// lane or batch, so the result does not depend on vector width or threads.
#include <atomic>
#include <thread>

#include "core/flush_denormals.hpp"
#include "core/pool.hpp"
#include "core/target.hpp"
#include "core/threads.hpp"
#include "lanes/cpu_rearrange.hpp"
#include "signal/cpu_lines.hpp"
#include "signal/iir/scan_steps.hpp"

namespace abreast {
namespace {

using signal::cpu_chunk;
using signal::cpu_run_chunks;
using signal::Line;
using signal::max_scan_sections;

constexpr int run_length = cpu_chunk * cpu_run_chunks;

/// The same values in every lane.
using Carry = SectionState<Reals<double>>[max_scan_sections];

/// A line's state after its first `runs_done` runs.
struct Relay {
  std::atomic<Index> runs_done;
  Carry carry;
};

struct Run {
  Index line = 0;
  Index index = 0;
  int length = 0;  ///< 0 in a lane without work.
};

/// One run in each lane.
template <class T>
class RunGroup {
 public:
  using L = Reals<T>;
  static constexpr int lanes = width_of<L>;
  static constexpr int steps_per_turn = 8;
  static constexpr int turns_per_section = cpu_chunk / steps_per_turn;

  Run runs[lanes];

  void read(const signal::Lines& source, T (&spare)[lanes][run_length]) {
    const T* starts[lanes];
    for (int lane = 0; lane < lanes; ++lane) {
      const Run& run = runs[lane];
      const Line<const T> line = source.line<const T>(run.line);
      starts[lane] = is_whole(run, line) ? &line[run.index * run_length] : spare[lane];
      if (starts[lane] != spare[lane]) continue;
      read_values(line, run.index * run_length, run.length, spare[lane]);
      std::fill(spare[lane] + run.length, spare[lane] + run_length, T{0});
    }
    for (int at = 0; at < run_length; at += quad_size<T>) {
      const auto columns = load_columns<L>([&](int lane) ABREAST_INLINE_LAMBDA { return starts[lane] + at; });
      L* const first = &sample(at);
      ABREAST_UNROLL
      for (int i = 0; i < quad_size<T>; ++i) first[i * cpu_run_chunks] = columns[i];
    }
  }

  void write(const signal::Lines& target, T (&spare)[lanes][run_length]) {
    T* starts[lanes];
    for (int lane = 0; lane < lanes; ++lane) {
      const Line<T> line = target.line<T>(runs[lane].line);
      starts[lane] = is_whole(runs[lane], line) ? &line[runs[lane].index * run_length] : spare[lane];
    }
    for (int at = 0; at < run_length; at += quad_size<T>) {
      const L* const first = &sample(at);
      Columns<L> columns;
      ABREAST_UNROLL
      for (int i = 0; i < quad_size<T>; ++i) columns[i] = first[i * cpu_run_chunks];
      store_columns<L>(columns, [&](int lane) ABREAST_INLINE_LAMBDA { return starts[lane] + at; });
    }
    for (int lane = 0; lane < lanes; ++lane) {
      const Run& run = runs[lane];
      if (starts[lane] != spare[lane]) continue;
      write_values(spare[lane], run.length, target.line<T>(run.line), run.index * run_length);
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
          add_sample(sums[chunk], splat<L>(weights[0]), splat<L>(weights[1]), row[chunk]);
        }
        weights += 2 * sections;
      }
      ABREAST_UNROLL
      for (int chunk = 0; chunk < cpu_run_chunks; ++chunk) states_[chunk + 1][section] = sums[chunk];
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
  ABREAST_INLINE void carry_through(int lane, const ScanTable<T>& table, const Carry& before, Carry& after) {
    for (int section = 0; section < table.layout.sections; ++section) {
      const SectionState<L>& own = states_[cpu_run_chunks][section];
      after[section] = {splat<Reals<double>>(in_lane(own.u, lane)), splat<Reals<double>>(in_lane(own.v, lane))};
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
      const signal::SectionForm<L> form = splat_form<L>(table.forms()[section]);
      Bundle<SectionState<L>, cpu_run_chunks> state;
      ABREAST_UNROLL
      for (int chunk = 0; chunk < cpu_run_chunks; ++chunk) state[chunk] = states_[chunk][section];
      for (int first = 0; first < cpu_chunk; first += steps_per_turn) {
        source_ahead.advance();
        target_ahead.advance();
        ABREAST_UNROLL_A_LITTLE
        for (int step = first; step < first + steps_per_turn; ++step) {
          ABREAST_UNROLL
          for (int chunk = 0; chunk < cpu_run_chunks; ++chunk) {
            samples_[step][chunk] = section_step(form, state[chunk], samples_[step][chunk]);
          }
        }
      }
    }
  }

  T sample(int at, int lane) { return in_lane(sample(at), lane); }

 private:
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

template <class T>
class Scan {
 public:
  Scan(const signal::ScanPlan<T>& plan, const Launch& launch)
      : pass_(plan.pass),
        job_(plan.job),
        launch_(launch),
        line_runs_(ceil_div(job_.source.length, run_length)),
        team_(threads_for(static_cast<double>(job_.source.size()) * (0.3 + 0.15 * pass_.layout.sections))) {
    // Long enough to make a hand-over between threads rare.
    constexpr Index shared_batch_runs = 64;
    const Index wanted = team_ > 1 ? shared_batch_runs : lanes;
    // Interleaved lines share their cache lines, so they stay together.
    const Index woven = std::min(std::max(job_.source.spacing(), job_.target.spacing()), job_.source.count);
    batch_runs_ = std::min(round_up(ceil_div(wanted, std::max<Index>(woven, 1)), lanes), line_runs_);
    line_pitch_ = pass_.filters > 1 ? round_up(batch_runs_, lanes) : batch_runs_;
    batch_lines_ = std::min(std::max(woven, ceil_div(wanted, line_pitch_)), job_.source.count);
    across_ = ceil_div(job_.source.count, batch_lines_);
    batches_ = across_ * ceil_div(line_runs_, batch_runs_);
  }

  void run() {
    const Index relay_count = batch_runs_ < line_runs_ ? job_.source.count : 0;
    const Allocation relay_memory(relay_count * Index{sizeof(Relay)});
    relays_ = relay_memory.data<Relay>();
    for (Index line = 0; line < relay_count; ++line) new (&relays_[line].runs_done) std::atomic<Index>(0);
    run_tasks(team_, team_, [&](Index /*member*/) { work(); });
  }

 private:
  using Group = RunGroup<T>;
  static constexpr int lanes = Group::lanes;

  Index group_count() const { return ceil_div(batch_lines_ * line_pitch_, lanes); }

  ScanTable<T> table_of(Index line) const {
    const Index filter = pass_.filters > 1 ? job_.source.channel_of(line) : 0;
    return {&pass_.tables[filter * pass_.layout.size()], pass_.layout};
  }

  /// Others wait for the carries of a batch that has been taken, so nothing may throw before them.
  void work() {
    const FlushDenormals mode;
    const Allocation memory(group_count() * Index{sizeof(Group)});
    const std::span groups(memory.data<Group>(), group_count());
    T spare[lanes][run_length];
    const int turns = Group::turns_per_section * pass_.layout.sections * static_cast<int>(groups.size());
    for (Index batch = next_batch_++; batch < batches_;) {
      assign(batch, groups);
      Prefetcher target_ahead = prefetcher(job_.target, batch, turns);
      for (Group& group : groups) {
        if (group.runs[0].length == 0) continue;
        group.read(job_.source, spare);
        group.weigh(table_of(group.runs[0].line), target_ahead);
      }
      carry(groups);
      launch_.poll();
      batch = next_batch_++;
      Prefetcher source_ahead = prefetcher(job_.source, batch, turns);
      for (Group& group : groups) {
        if (group.runs[0].length == 0) continue;
        group.filter(table_of(group.runs[0].line), source_ahead, target_ahead);
        group.write(job_.target, spare);
      }
    }
  }

  Prefetcher prefetcher(const signal::Lines& lines, Index batch, int turns) const {
    if (batch >= batches_) return {};
    const Index begin = batch / across_ * batch_runs_ * run_length;
    const Index length = std::min(batch_runs_ * run_length, lines.length);
    // Several lines are taken to follow each other, as they do in most arrays.
    const Index count = lines.spacing() > 1 || batch_runs_ < line_runs_ ? length : length * batch_lines_;
    return {lines.line<const T>(batch % across_ * batch_lines_), begin, count, turns};
  }

  void assign(Index batch, std::span<Group> groups) const {
    const Index first_line = batch % across_ * batch_lines_;
    const Index end_line = std::min(first_line + batch_lines_, job_.source.count);
    const Index first_run = batch / across_ * batch_runs_;
    const Index runs = std::min(batch_runs_, line_runs_ - first_run);
    const Index pitch = pass_.filters > 1 ? line_pitch_ : runs;
    Index line = first_line;
    Index place = 0;
    for (Group& group : groups) {
      for (Run& run : group.runs) {
        const Index left = job_.source.length - (first_run + place) * run_length;
        run = line < end_line && place < runs
                  ? Run{line, first_run + place, static_cast<int>(std::min<Index>(left, run_length))}
                  : Run{};
        if (++place < pitch) continue;
        place = 0;
        ++line;
      }
    }
  }

  void carry(std::span<Group> groups) {
    Carry carries[2];
    int turn = 0;
    for (Group& group : groups) {
      const ScanTable<T> table = table_of(group.runs[0].line);
      for (int lane = 0; lane < lanes; ++lane) {
        const Run& run = group.runs[lane];
        if (run.length == 0) {
          group.rest(lane);
          continue;
        }
        Carry& before = carries[turn++ % 2];
        Carry& after = carries[turn % 2];
        const Index place = run.index % batch_runs_;
        if (place == 0) take_over(run, table, before);
        group.carry_through(lane, table, before, after);
        if (run.index + 1 == line_runs_) {
          finish(run, table, run.length == run_length ? after : before,
                 [&](int at) { return group.sample(at, lane); });
        } else if (place + 1 == batch_runs_) {
          std::copy_n(after, pass_.layout.sections, relays_[run.line].carry);
          relays_[run.line].runs_done.store(run.index + 1, std::memory_order_release);
        }
      }
    }
  }

  void take_over(const Run& run, const ScanTable<T>& table, Carry& carry) const {
    if (run.index > 0) {
      const Relay& relay = relays_[run.line];
      while (relay.runs_done.load(std::memory_order_acquire) != run.index) std::this_thread::yield();
      std::copy_n(relay.carry, pass_.layout.sections, carry);
      return;
    }
    for (int section = 0; section < pass_.layout.sections; ++section) {
      const auto [u, v] = initial_state(job_.initial, run.line, section, table.exact()[section]);
      carry[section] = {splat<Reals<double>>(u), splat<Reals<double>>(v)};
    }
  }

  void finish(const Run& run, const ScanTable<T>& table, const Carry& carry, const auto& sample_at) const {
    if (!job_.final.exist()) return;
    SectionState<double> state[max_scan_sections];
    for (int section = 0; section < pass_.layout.sections; ++section) {
      state[section] = {hn::GetLane(carry[section].u), hn::GetLane(carry[section].v)};
    }
    write_final_state(job_.final, run.line, table, state, run.length % run_length, sample_at);
  }

  const signal::ScanPass<T>& pass_;
  const signal::RecursionJob& job_;
  const Launch& launch_;
  Index line_runs_;
  int team_;
  // A batch is a rectangle of lines and runs. Lines with different filters do not share a group.
  Index batch_lines_;
  Index batch_runs_;
  Index line_pitch_;
  Index across_;
  Index batches_;
  Relay* relays_ = nullptr;
  alignas(64) std::atomic<Index> next_batch_ = 0;
};

}  // namespace

template <>
void kernel<this_target>(const signal::ScanPlan<float>& plan, const Launch& launch) {
  Scan<float>(plan, launch).run();
}

template <>
void kernel<this_target>(const signal::ScanPlan<double>& plan, const Launch& launch) {
  Scan<double>(plan, launch).run();
}

}  // namespace abreast
