// The scan on a GPU: a thread for each column of eight pixels, whose codes share a word.
#include "core/gpu/block.hpp"
#include "core/target.hpp"
#include "lanes/bits.hpp"
#include "schedules/runs.hpp"
#include "shape/scan.hpp"

namespace abreast {
namespace {

using namespace shape;

constexpr int column_height = 8;

struct alignas(8) GradeColumn {
  unsigned words[2];

  /// 0 beyond the column.
  ABREAST_INLINE int at(int row) const {
    const bool is_inside = row >= 0 && row < column_height;
    return is_inside ? static_cast<int>((row < 4 ? words[0] : words[1]) >> row % 4 * 8 & 0xFF) : 0;
  }
};

/// Part of the area, with a pixel more on each side that is graded but holds no peak.
struct Tile {
  Area area;
  int groups;  ///< Of rows, one for each column's height.
  int code_pitch;
  /// The word of a pixel holds the codes of its column, from the pixel down.
  unsigned* codes;
  /// By pose, group and x.
  GradeColumn* grades;

  ABREAST_INLINE GradeColumn& column(int pose, int group, int x) const {
    return grades[(Index{pose} * groups + group) * area.width() + x];
  }
};

struct WriteCodes {
  ABREAST_INLINE void operator()(int group, int x) const {
    if (tally != nullptr && group == 0 && x == 0) *tally = {};
    const int column = clamp(tile.area.left - reach + x, -1, field.width);
    const int first_row = group * column_height;
    unsigned word = 0;
    ABREAST_UNROLL
    for (int row = 0; row < 2 * column_height - 1; ++row) {
      const int y = clamp(tile.area.top - reach + first_row + row, -1, field.height);
      const unsigned code = code_of(field.words[y * field.pitch + column], min_strength);
      word = word >> 4 | code << 28;
      if (row < column_height - 1) continue;
      tile.codes[(first_row + row - column_height + 1) * tile.code_pitch + x] = word;
    }
  }

  Tile tile;
  Field field;
  int reach;
  float min_strength;
  Tally* tally;  ///< To be cleared, by the first tile.
};

/// A block grades a run of columns, in reading order, at a few poses.
struct Grade {
  static constexpr int threads = 128;
  static constexpr int resident_blocks = 8;
  static constexpr int poses_in_block = threads / Responses::max_points;

  struct alignas(16) Row {
    unsigned words[4];
  };
  struct Shared {
    Row responses[threads];
    int offsets[threads];
  };

  ABREAST_INLINE GradeColumn grade(const unsigned* codes, const Row* responses,
                                   const int* offsets) const {
    Bundle<Shorts, column_height> sums = {};
    Bundle<Shorts, column_height> graded = {{1, 1, 1, 1, 1, 1, 1, 1}};
    for (int first = 0, best = 1; first < grading.probes && best != 0; first += probes_in_batch) {
      unsigned batch[2] = {};
      ABREAST_UNROLL
      for (int probe = first; probe < first + probes_in_batch; ++probe) {
        const Row row = responses[probe];
        const unsigned low = codes[offsets[probe]];
        // Each code is picked from one half of the row, and gives 0 in the other.
        const unsigned high = low ^ 0x88888888U;
        ABREAST_UNROLL
        for (int half = 0; half < 2; ++half) {
          batch[half] += pick_bytes(row.words[0], row.words[1], low >> 16 * half) +
                         pick_bytes(row.words[2], row.words[3], high >> 16 * half);
        }
      }
      best = 0;
      ABREAST_UNROLL
      for (int row = 0; row < column_height; ++row) {
        sums[row] += static_cast<Shorts>(batch[row / 4] >> row % 4 * 8 & 0xFF);
        graded[row] = grading.grade(sums[row], first + probes_in_batch, graded[row]);
        best |= graded[row];
      }
    }
    GradeColumn column = {};
    ABREAST_UNROLL
    for (int row = 0; row < column_height; ++row) {
      column.words[row / 4] |= static_cast<unsigned>(graded[row]) << row % 4 * 8;
    }
    return column;
  }

  ABREAST_INLINE void operator()(const Block& block) const {
    Shared& shared = *reinterpret_cast<Shared*>(block.shared());
    const Stage& stage = plan.stage;
    const int scales = stage.scales.count();
    const int poses = stage.angles.count() * scales;
    const int first_pose = static_cast<int>(block.x()) * poses_in_block;
    const int own_pose = first_pose + block.thread() / Responses::max_points;
    const int point = block.thread() % Responses::max_points;
    if (point < grading.probes) {
      const Probes probe = probes_of(plan, stage.angles.low + own_pose / scales,
                                     stage.scales.low + own_pose % scales, point, tile.code_pitch);
      shared.offsets[block.thread()] = probe.offset;
      shared.responses[block.thread()] =
          *reinterpret_cast<const Row*>(plan.responses + probe.response);
    }
    block.barrier();

    const int column = static_cast<int>(block.y()) * threads + block.thread();
    const int group = column / tile.area.width();
    const int x = column % tile.area.width();
    if (group >= tile.groups) return;
    const unsigned* codes =
        tile.codes + (group * column_height + plan.reach) * tile.code_pitch + plan.reach + x;
    ABREAST_NO_UNROLL
    for (int i = 0; i < poses_in_block && first_pose + i < poses; ++i) {
      const int first = i * Responses::max_points;
      tile.column(first_pose + i, group, x) =
          grade(codes, shared.responses + first, shared.offsets + first);
    }
  }

  ScanPlan plan;
  Tile tile;
  Grading grading;
};

struct CollectPeaks {
  ABREAST_INLINE void operator()(int pose, int column) const {
    const int group = column / tile.area.width();
    const int x = column % tile.area.width();
    const GradeColumn own = tile.column(pose, group, x);
    if ((own.words[0] | own.words[1]) == 0 || x == 0 || x == tile.area.width() - 1) return;
    const Stage& stage = plan.stage;
    const int angles = stage.angles.count();
    const int scales = stage.scales.count();
    const int angle = pose / scales;
    const int scale = pose % scales;
    // Most poses lose to the one above or below. The others are listed first, so that the threads
    // of a warp test theirs together.
    unsigned tops = 0;
    ABREAST_UNROLL
    for (int row = 0; row < column_height; ++row) {
      if (own.at(row) > own.at(row - 1) && own.at(row) >= own.at(row + 1)) tops |= 1U << row;
    }
    for (; tops != 0; tops &= tops - 1) {
      const int y = group * column_height + count_bits(~tops & (tops - 1));
      if (y == 0 || y >= tile.area.height() - 1) continue;
      const auto grade_at = [&](int dangle, int dscale, int dy, int dx) {
        const int other = (angle + dangle + angles) % angles * scales + scale + dscale;
        const unsigned at = y + dy;
        return reinterpret_cast<const std::uint8_t*>(
            &tile.column(other, at / column_height, x + dx))[at % column_height];
      };
      const Candidate candidate{tile.area.top + y, tile.area.left + x, stage.angles.low + angle,
                                stage.scales.low + scale};
      if (!is_peak(plan, candidate.angle, candidate.scale, grade_at)) continue;
      const unsigned slot = atomic_add(&plan.lists.tally->candidates, 1);
      if (slot < plan.lists.capacity) plan.lists.candidates[slot] = candidate;
    }
  }

  ScanPlan plan;
  Tile tile;
};

void scan_tile(const ScanPlan& plan, const Area& inner, bool is_first, const Launch& launch) {
  const Area area{inner.left - 1, inner.top - 1, inner.right + 1, inner.bottom + 1};
  const int poses = plan.stage.angles.count() * plan.stage.scales.count();
  const int groups = ceil_div(area.height(), column_height);
  const int code_groups = groups + ceil_div(2 * plan.reach, column_height);
  const int code_width = area.width() + 2 * plan.reach;
  const int columns = groups * area.width();
  const Allocation codes(Index{4} * code_width * code_groups * column_height, launch.device,
                         launch.stream);
  const Allocation grades(Index{sizeof(GradeColumn)} * columns * poses, launch.device,
                          launch.stream);
  const Tile tile{area, groups, code_width, codes.data<unsigned>(), grades.data<GradeColumn>()};

  for_each_run<1>(code_groups, code_width, 0, launch,
                  WriteCodes{tile, plan.stage.field, plan.reach, plan.min_strength,
                             is_first ? plan.lists.tally : nullptr});
  launch_blocks(launch, {ceil_div(poses, Grade::poses_in_block), ceil_div(columns, Grade::threads)},
                sizeof(Grade::Shared), Grade{plan, tile, Grading(plan)});
  for_each_run<1>(poses, columns, 0, launch, CollectPeaks{plan, tile});
}

}  // namespace

template <>
void kernel<this_target>(const ScanPlan& plan, const Launch& launch) {
  // The emulation takes small tiles, so that tests meet their seams.
  constexpr double grade_bytes = this_target == Target::emulated ? 1 << 18 : 1 << 27;
  const Area& area = plan.area;
  const double pixels = grade_bytes / plan.stage.angles.count() / plan.stage.scales.count();
  const int width = std::clamp(static_cast<int>(pixels / 30), 1, area.width());
  const int height = std::max(static_cast<int>(pixels / width), 30);
  for (int top = area.top; top < area.bottom; top += height) {
    for (int left = area.left; left < area.right; left += width) {
      launch.poll();
      const Area inner{left, top, std::min(left + width, area.right),
                       std::min(top + height, area.bottom)};
      scan_tile(plan, inner, top == area.top && left == area.left, launch);
    }
  }
}

}  // namespace abreast
