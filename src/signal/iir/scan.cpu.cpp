// Threads take batches of runs in
// order, and hand each line's state on through a relay. Every run is computed alike whatever its
// lane or batch, so the result does not depend on vector width or threads.
#include <atomic>
#include <thread>

#include "core/flush_denormals.hpp"
#include "core/pool.hpp"
#include "core/target.hpp"
#include "core/threads.hpp"
#include "signal/iir/cpu_runs.hpp"

namespace abreast {
namespace {

/// A line's state after its first `runs_done` runs.
struct Relay {
  std::atomic<Index> runs_done;
  Carry carry;
};

/// Lines are taken `Weave` at a time, as bundles.
template <class T, int Weave>
class Scan {
 public:
  Scan(const signal::ScanPlan<T>& plan, const Launch& launch)
      : pass_(plan.pass),
        job_(plan.job),
        launch_(launch),
        line_runs_(ceil_div(job_.source.length, run_length)),
        team_(threads_for(static_cast<double>(job_.source.size()) *
                          (0.3 + 0.15 * pass_.layout.sections))) {
    // Long enough to make a hand-over between threads rare.
    constexpr Index shared_batch_runs = 64;
    const Index wanted = team_ > 1 ? shared_batch_runs / Weave : strips;
    const Index bundles = job_.source.count / Weave;
    // Interleaved lines share their cache lines, so they stay together.
    const Index woven = std::clamp<Index>(
        std::max(job_.source.spacing(), job_.target.spacing()) / Weave, 1, bundles);
    batch_runs_ = std::min(round_up(ceil_div(wanted, woven), strips), line_runs_);
    line_pitch_ = pass_.filters > 1 ? round_up(batch_runs_, strips) : batch_runs_;
    batch_lines_ = Weave * std::min(std::max(woven, ceil_div(wanted, line_pitch_)), bundles);
    across_ = ceil_div(job_.source.count, batch_lines_);
    batches_ = across_ * ceil_div(line_runs_, batch_runs_);
  }

  void run() {
    const Index relay_count = batch_runs_ < line_runs_ ? job_.source.count : 0;
    const Allocation relay_memory(relay_count * Index{sizeof(Relay)});
    relays_ = relay_memory.data<Relay>();
    for (Index line = 0; line < relay_count; ++line)
      new (&relays_[line].runs_done) std::atomic<Index>(0);
    run_tasks(team_, team_, [&](Index /*member*/) { work(); });
  }

 private:
  using Group = RunGroup<T, Weave>;
  static constexpr int strips = Group::strips;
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
    alignas(64) typename Group::Spare spare;
    const ResultWriter<T> writer(job_.target, Weave);
    const int turns =
        Group::turns_per_section * pass_.layout.sections * static_cast<int>(groups.size());
    for (Index batch = next_batch_++; batch < batches_;) {
      assign(batch, groups);
      Prefetcher target_ahead =
          writer.bypasses_cache() ? Prefetcher() : prefetcher(job_.target, batch, turns);
      for (Group& group : groups) {
        if (group.runs[0].length == 0) continue;
        group.read(job_.source, spare);
        group.weigh(table_of(group.runs[0].line), target_ahead);
      }
      for (int member = 0; member < Weave; ++member) carry(groups, member);
      launch_.poll();
      batch = next_batch_++;
      Prefetcher source_ahead = prefetcher(job_.source, batch, turns);
      for (Group& group : groups) {
        if (group.runs[0].length == 0) continue;
        group.filter(table_of(group.runs[0].line), source_ahead, target_ahead);
        group.write(job_.target, writer, spare);
      }
    }
  }

  Prefetcher prefetcher(const signal::Lines& lines, Index batch, int turns) const {
    if (batch >= batches_) return {};
    const Index begin = batch / across_ * batch_runs_ * run_length;
    const Index length = std::min(batch_runs_ * run_length, lines.length);
    // Several lines are taken to follow each other, as they do in most arrays.
    const Index count = lines.spacing() > Weave || batch_runs_ < line_runs_
                            ? length
                            : length * batch_lines_ / Weave;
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
      for (int lane = 0; lane < lanes; lane += Weave) {
        const auto length = static_cast<int>(
            std::min<Index>(job_.source.length - (first_run + place) * run_length, run_length));
        for (int member = 0; member < Weave; ++member) {
          group.runs[lane + member] = line < end_line && place < runs
                                          ? Run{line + member, first_run + place, length}
                                          : Run{};
        }
        if (++place < pitch) continue;
        place = 0;
        line += Weave;
      }
    }
  }

  void carry(std::span<Group> groups, int member) {
    Carry carries[2];
    int turn = 0;
    for (Group& group : groups) {
      const ScanTable<T> table = table_of(group.runs[0].line);
      for (int lane = member; lane < lanes; lane += Weave) {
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
      while (relay.runs_done.load(std::memory_order_acquire) != run.index)
        std::this_thread::yield();
      std::copy_n(relay.carry, pass_.layout.sections, carry);
      return;
    }
    const signal::Delays delays = job_.initial[run.line];
    for (int section = 0; section < pass_.layout.sections; ++section) {
      const auto [u, v] = initial_state(delays, section, table.exact()[section]);
      carry[section] = {splat<Reals<double>>(u), splat<Reals<double>>(v)};
    }
  }

  void finish(const Run& run, const ScanTable<T>& table, const Carry& carry,
              const auto& sample_at) const {
    if (!job_.final.exist()) return;
    SectionState<double> state[max_scan_sections];
    for (int section = 0; section < pass_.layout.sections; ++section) {
      state[section] = {hn::GetLane(carry[section].u), hn::GetLane(carry[section].v)};
    }
    write_final_state(job_.final[run.line], table, state, run.length % run_length, sample_at);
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

bool alternates_in_pairs(const signal::Lines& lines) {
  const signal::Lines::Axis& fastest = lines.axes[0];
  return lines.step == 2 * lines.value_bytes &&
         (lines.parts == 2 || (fastest.extent == 2 && fastest.stride == lines.value_bytes));
}

template <class T>
void run(const signal::ScanPlan<T>& plan, const Launch& launch) {
  const bool is_paired = alternates_in_pairs(plan.job.source) &&
                         alternates_in_pairs(plan.job.target) &&
                         (plan.pass.filters == 1 || plan.job.source.parts == 2);
  is_paired ? Scan<T, 2>(plan, launch).run() : Scan<T, 1>(plan, launch).run();
}

}  // namespace

template <>
void kernel<this_target>(const signal::ScanPlan<float>& plan, const Launch& launch) {
  run(plan, launch);
}

template <>
void kernel<this_target>(const signal::ScanPlan<double>& plan, const Launch& launch) {
  run(plan, launch);
}

}  // namespace abreast
