// Tracking on a CPU: a lane for each pixel of the window, and level by level, so that candidates
// that meet are followed once.
#include <algorithm>
#include <atomic>
#include <span>

#include "core/target.hpp"
#include "core/threads.hpp"
#include "shape/track.hpp"

namespace abreast {
namespace {

using namespace shape;

constexpr int lanes = width_of<Ints>;
using Window = Bundle<Ints, window_cells / lanes>;

ABREAST_INLINE Window sum_window(const Stage& stage, const Placing& placing,
                                 const Candidate& corner) {
  constexpr int chunk = 128;
  const Field field = stage.field;
  const Index pitch = field.pitch;
  const int points = round_up(stage.used, Points::multiple);
  Window sums;
  for (Ints& sum : sums.lanes) sum = splat<Ints>(0);
  for (int begin = 0; begin < points; begin += chunk) {
    const int count = std::min(chunk, points - begin);
    alignas(64) std::int32_t offsets[chunk];
    alignas(64) std::int32_t factors[chunk];
    for (int first = 0; first < count; first += lanes) {
      const Taps taps = taps_of(field, placing(begin + first), corner);
      store(taps.offset, offsets + first);
      store(taps.factors, factors + first);
    }
    for (int pair = 0; pair < count; pair += 2) {
      ABREAST_UNROLL
      for (int point = pair; point < pair + 2; ++point) {
        const std::int32_t* words = field.words + offsets[point];
        const auto row_start = [&](int row) ABREAST_INLINE_LAMBDA { return words + row * pitch; };
        ABREAST_UNROLL
        for (int part = 0; part < window_cells / lanes; ++part) {
          const Ints seen = load_quads<1>(hn::DFromV<Ints>(), row_start, part * lanes / 4);
          sums[part] += dot_halves(seen, splat<Ints>(factors[point]));
        }
      }
    }
  }
  return sums;
}

Rank best_of(const Stage& stage, const Neighbours& neighbours, bool may_invert) {
  Rank best{Rank::lowest};
  for (int pose = 0; pose < neighbours.poses; ++pose) {
    const Window window = sum_window(stage, neighbours.placing(stage, pose), neighbours.first);
    std::int32_t sums[window_cells];
    for (int part = 0; part < window_cells / lanes; ++part) {
      store(may_invert ? abs(window[part]) : window[part], sums + part * lanes);
    }
    for (int cell = 0; cell < window_cells; ++cell) {
      best.key = std::max(best.key, Rank::of(sums[cell], pose, cell).key);
    }
  }
  return best;
}

/// Calls `work` for each candidate, which takes about `ns`.
template <class Work>
void for_each(std::span<Candidate> candidates, double ns, const Launch& launch, const Work& work) {
  const auto count = static_cast<Index>(candidates.size());
  const int team = threads_for(ns * static_cast<double>(count));
  const Index group = std::max<Index>(count / (8 * team), 1);
  run_tasks(ceil_div(count, group), team, [&](Index task) {
    for (Index i = task * group; i < std::min((task + 1) * group, count); ++i) {
      launch.poll();
      work(candidates[i]);
    }
  });
}

}  // namespace

template <>
void kernel<this_target>(const TrackPlan& plan, const Launch& launch) {
  constexpr int dropped = INT32_MIN;
  const Lists& lists = plan.lists;
  if (lists.tally->candidates > lists.capacity) return;
  std::span candidates(lists.candidates, lists.tally->candidates);

  for (int index = 0; index < plan.count; ++index) {
    const Stage& stage = plan.stages[index];
    const double ns = 1.5 * stage.used * (5 + 2 * stage.sweep);
    for_each(candidates, ns, launch, [&](Candidate& candidate) {
      const bool goes_on = descend(plan, index, candidate, [&](const Neighbours& around) {
        return best_of(stage, around, plan.may_invert);
      });
      if (!goes_on) candidate.x = dropped;
    });
    auto end = std::remove_if(candidates.begin(), candidates.end(),
                              [](const Candidate& candidate) { return candidate.x == dropped; });
    std::sort(candidates.begin(), end);
    candidates = {candidates.begin(), std::unique(candidates.begin(), end)};
  }

  const double ns = 30.0 * plan.stages[plan.count - 1].points.count;
  for_each(candidates, ns, launch, [&](const Candidate& candidate) {
    const Found found = finish(plan, candidate, Team());
    if (found.score >= plan.min_score) lists.found[std::atomic_ref(lists.tally->found)++] = found;
  });
}

}  // namespace abreast
