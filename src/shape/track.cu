// Tracking on a GPU: blocks take candidates from the list, and follow each to the last level.
// Other blocks, with more threads and registers, then refine the few that survive.
#include "core/gpu/block.hpp"
#include "core/target.hpp"
#include "shape/track.hpp"

namespace abreast {
namespace {

using namespace shape;

struct Track {
  static constexpr int threads = 192;
  static constexpr int resident_blocks = 6;
  static constexpr int warps = threads / warp_size;
  static constexpr int poses_at_once = 16;

  struct Shared {
    long long best;
    unsigned taken;
    unsigned sums[poses_at_once][window_cells];
  };

  /// A warp takes a pose, or a share of its points. Four threads read the four columns of a point.
  ABREAST_INLINE void sum_windows(const Block& block, const Stage& stage,
                                  const Neighbours& neighbours, int first_pose, int poses) const {
    constexpr int points_at_once = warp_size / window_side;
    Shared& shared = *reinterpret_cast<Shared*>(block.shared());
    const Field field = stage.field;
    const int column = block.thread() % window_side;
    const int points = round_up(stage.used, Points::multiple);
    const int shares = poses == 1 ? warps : poses % warps == 0 ? 1 : 2;
    for (int job = block.thread() / warp_size; job < poses * shares; job += warps) {
      const Placing placing = neighbours.placing(stage, first_pose + job / shares);
      const int first = job % shares * points_at_once + block.thread() % warp_size / window_side;
      int sums[window_side] = {};
#ifdef __CUDACC__
#pragma unroll 4
#endif
      for (int point = first; point < points; point += shares * points_at_once) {
        const Taps taps = taps_of(field, placing(point), neighbours.first);
        const std::int32_t* words = field.words + taps.offset + column;
        ABREAST_UNROLL
        for (int row = 0; row < window_side; ++row) {
          sums[row] += dot_halves(words[row * field.pitch], taps.factors);
        }
      }
      ABREAST_UNROLL
      for (int row = 0; row < window_side; ++row) {
        atomic_add(&shared.sums[job / shares][row * window_side + column], sums[row]);
      }
    }
  }

  /// Leaves the sums at 0, as it finds them.
  ABREAST_INLINE Rank best_of(const Block& block, const Stage& stage,
                              const Neighbours& neighbours) const {
    Shared& shared = *reinterpret_cast<Shared*>(block.shared());
    for (int first_pose = 0; first_pose < neighbours.poses; first_pose += poses_at_once) {
      const int poses = std::min(neighbours.poses - first_pose, int{poses_at_once});
      block.barrier();
      if (first_pose == 0 && block.thread() == 0) shared.best = Rank::lowest;
      sum_windows(block, stage, neighbours, first_pose, poses);
      block.barrier();
      if (block.thread() >= window_cells) continue;
      long long best = Rank::lowest;
      for (int pose = 0; pose < poses; ++pose) {
        auto sum = static_cast<int>(shared.sums[pose][block.thread()]);
        shared.sums[pose][block.thread()] = 0;
        if (plan.may_invert) sum = max(sum, -sum);
        best = max(best, Rank::of(sum, first_pose + pose, block.thread()).key);
      }
      atomic_max(&shared.best, best);
    }
    block.barrier();
    return {shared.best};
  }

  ABREAST_INLINE void operator()(const Block& block) const {
    Shared& shared = *reinterpret_cast<Shared*>(block.shared());
    const Lists& lists = plan.lists;
    const unsigned count = lists.tally->candidates;
    for (int i = block.thread(); block.x() == 0 && i < Lists::early_results; i += threads) {
      lists.found[i] = {};  // They are copied, filled or not.
    }
    if (count > lists.capacity || block.x() >= count) return;
    for (int i = block.thread(); i < poses_at_once * window_cells; i += threads) {
      shared.sums[i / window_cells][i % window_cells] = 0;
    }
    for (unsigned taken = block.x(); taken < count; taken = shared.taken) {
      Candidate candidate = lists.candidates[taken];
      bool goes_on = true;
      for (int index = 0; index < plan.count && goes_on; ++index) {
        const Stage& stage = plan.stages[index];
        goes_on = descend(plan, index, candidate,
                          [&](const Neighbours& around) { return best_of(block, stage, around); });
      }
      if (block.thread() == 0) {
        if (goes_on) lists.survivors[atomic_add(&lists.tally->survivors, 1)] = candidate;
        shared.taken = blocks + atomic_add(&lists.tally->taken, 1);
      }
      block.barrier();
    }
  }

  TrackPlan plan;
  unsigned blocks;
};

template <int Threads>
struct Refine {
  static constexpr int threads = Threads;
  static constexpr int resident_blocks = 512 / threads;

  /// Candidates often meet on their way down. Looking back is bounded, as a repeat does no harm.
  ABREAST_INLINE bool repeats_earlier(const Block& block, int index) const {
    const Candidate* survivors = plan.lists.survivors;
    bool repeats = false;
    for (int other = max(index - 8 * threads, 0) + block.thread(); other < index;
         other += threads) {
      repeats |= survivors[other] == survivors[index];
    }
    return block.any(repeats);
  }

  ABREAST_INLINE void operator()(const Block& block) const {
    const Lists& lists = plan.lists;
    const Team<threads> team{block, reinterpret_cast<unsigned*>(block.shared())};
    // Blocks that skip a repeat take the next, rather than leave it to a busy one.
    unsigned& next = team.scratch[NormalEquations::terms];
    for (unsigned taken = block.x(); taken < lists.tally->survivors; taken = next) {
      const bool is_repeat = repeats_earlier(block, static_cast<int>(taken));
      if (block.thread() == 0) next = blocks + atomic_add(&lists.tally->refined, 1);
      block.barrier();
      if (is_repeat) continue;
      const Found found = finish(plan, lists.survivors[taken], team);
      if (block.thread() == 0 && found.score >= plan.min_score) {
        lists.found[atomic_add(&lists.tally->found, 1)] = found;
      }
    }
  }

  TrackPlan plan;
  unsigned blocks;
};

/// The counts are known only on the GPU, so this starts as many blocks as run at once.
template <class Kernel>
void fill_gpu(const TrackPlan& plan, int shared_bytes, const Launch& launch) {
  const unsigned blocks = Kernel::resident_blocks * gpu::runtime(launch.device).info().processors;
  launch_blocks(launch, {blocks}, shared_bytes, Kernel{plan, blocks});
}

}  // namespace

template <>
void kernel<this_target>(const TrackPlan& plan, const Launch& launch) {
  constexpr int sum_bytes = (NormalEquations::terms + 1) * sizeof(unsigned);
  fill_gpu<Track>(plan, sizeof(Track::Shared), launch);
  if (plan.stages[plan.count - 1].points.count > 256) {
    fill_gpu<Refine<512>>(plan, sum_bytes, launch);
  } else {
    fill_gpu<Refine<128>>(plan, sum_bytes, launch);
  }
}

}  // namespace abreast
