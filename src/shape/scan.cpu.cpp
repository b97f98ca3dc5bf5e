// The scan on a CPU: a lane for each pixel, and a byte shuffle for each probe.
#include <atomic>
#include <bit>
#include <cstring>
#include <vector>

#include "core/target.hpp"
#include "core/threads.hpp"
#include "shape/scan.hpp"

namespace abreast {
namespace {

using namespace shape;
using Bytes = Vector<std::uint8_t>;

constexpr int lanes = width_of<Bytes>;
/// Rows that share the loads of a probe.
constexpr int rows_at_once = 4;

/// Tiles overlap by a pixel on each side, which is graded but holds no peak.
struct Tiles {
  Tiles(const ScanPlan& plan, int team) {
    constexpr int widest = 256;
    const Area& area = plan.area;
    width = round_up(ceil_div(area.width(), ceil_div(area.width(), widest - 2)) + 2, lanes);
    across = ceil_div(area.width(), width - 2);
    const int wanted = team == 1 ? 1 : ceil_div(2 * team, across);
    const int bands = std::max(ceil_div(area.height(), 62), wanted);
    height = round_up(std::max(ceil_div(area.height(), bands) + 2, 8), rows_at_once);
    count = across * ceil_div(area.height(), height - 2);
    code_pitch = round_up(width + 2 * plan.reach, lanes);
  }

  int width;
  int height;
  int across;
  int count;
  int code_pitch;
};

/// The probes of every angle and scale.
class ProbeTable {
 public:
  ProbeTable(const ScanPlan& plan, int probes, int pitch)
      : stage_(plan.stage),
        probes_(probes),
        memory_(Index{8} * probes * stage_.angles.count() * stage_.scales.count()) {
    for (int angle = stage_.angles.low; angle <= stage_.angles.high; ++angle) {
      for (int scale = stage_.scales.low; scale <= stage_.scales.high; ++scale) {
        for (int first = 0; first < probes; first += width_of<Ints>) {
          const Probes made = probes_of(plan, angle, scale, first, pitch);
          store(made.offset, of(angle, scale) + first);
          store(made.response, of(angle, scale) + probes + first);
        }
      }
    }
  }

  /// The offsets, and then the responses.
  std::int32_t* of(int angle, int scale) const {
    const Index pose =
        Index{angle - stage_.angles.low} * stage_.scales.count() + scale - stage_.scales.low;
    return memory_.data<std::int32_t>() + pose * 2 * probes_;
  }

 private:
  const Stage& stage_;
  int probes_;
  Allocation memory_;
};

class TileScan {
 public:
  TileScan(const ScanPlan& plan, const Tiles& tiles, const ProbeTable& probes, int index)
      : plan_(plan),
        tiles_(tiles),
        probes_(probes),
        grading_(plan),
        left_(plan.area.left - 1 + index % tiles.across * (tiles.width - 2)),
        top_(plan.area.top - 1 + index / tiles.across * (tiles.height - 2)),
        width_(std::min(tiles.width, plan.area.right + 1 - left_)),
        height_(std::min(tiles.height, plan.area.bottom + 1 - top_)),
        codes_(Index{tiles.code_pitch} * (tiles.height + 2 * plan.reach)),
        grades_(Index{3} * plan.stage.scales.count() * tiles.width * tiles.height),
        hot_(Index{3} * plan.stage.scales.count() * tiles.height * Index{sizeof(bool)}) {}

  void run(const Launch& launch) {
    write_codes();
    const Steps& angles = plan_.stage.angles;
    const Steps& scales = plan_.stage.scales;
    // Three angles are kept: peaks are sought one behind the grading.
    for (int angle = angles.low - 1; angle <= angles.high + 1; ++angle) {
      launch.poll();
      const bool exists = plan_.wraps || (angle >= angles.low && angle <= angles.high);
      for (int scale = scales.low; exists && scale <= scales.high; ++scale) grade(angle, scale);
      for (int scale = scales.low; angle > angles.low && scale <= scales.high; ++scale) {
        collect_peaks(angle - 1, scale);
      }
    }
  }

 private:
  void write_codes() const {
    const Field field = plan_.stage.field;
    const int first_x = left_ - plan_.reach;
    const int begin = std::clamp(-first_x, 0, tiles_.code_pitch);
    const int end = std::clamp(field.width - first_x, begin, tiles_.code_pitch);
    for (int row = 0; row < tiles_.height + 2 * plan_.reach; ++row) {
      std::uint8_t* codes = codes_.data<std::uint8_t>() + Index{row} * tiles_.code_pitch;
      std::memset(codes, Responses::scene_directions, tiles_.code_pitch);
      const int y = top_ - plan_.reach + row;
      if (y < 0 || y >= field.height) continue;
      const std::int32_t* words = field.words + y * field.pitch + first_x;
      constexpr int width = width_of<Ints>;
      int x = begin;
      for (; x + width <= end; x += width) {
        store_as(code_of(load<Ints>(words + x), plan_.min_strength), codes + x);
      }
      std::int32_t rest[width] = {};
      std::copy(words + x, words + end, rest);
      store(code_of(load<Ints>(rest), plan_.min_strength), rest);
      std::copy_n(rest, end - x, codes + x);
    }
  }

  Index plane(int angle, int scale) const {
    const Stage& stage = plan_.stage;
    return (angle - stage.angles.low + 1) % 3 * stage.scales.count() + scale - stage.scales.low;
  }
  std::uint8_t* grades(int angle, int scale) const {
    return grades_.data<std::uint8_t>() + plane(angle, scale) * tiles_.width * tiles_.height;
  }
  /// For the first of each group of rows: whether any of their grades is above 0.
  bool* hot(int angle, int scale) const {
    return hot_.data<bool>() + plane(angle, scale) * tiles_.height;
  }

  void grade(int angle, int scale) const {
    const Steps& angles = plan_.stage.angles;
    const int wrapped = angles.low + (angle - angles.low + angles.count()) % angles.count();
    const std::int32_t* probes = probes_.of(wrapped, scale);
    const Index pitch = tiles_.code_pitch;
    const std::uint8_t* codes = codes_.data<std::uint8_t>() + plan_.reach * (pitch + 1);
    std::uint8_t* results = grades(angle, scale);
    bool* is_hot = hot(angle, scale);
    for (int y = 0; y < height_; y += rows_at_once) {
      is_hot[y] = false;
      for (int x = 0; x < width_; x += lanes) {
        is_hot[y] |= grade_run(codes + y * pitch + x, probes, results + y * tiles_.width + x);
      }
    }
  }

  /// Stops as soon as every lane is given up.
  ABREAST_INLINE bool grade_run(const std::uint8_t* codes, const std::int32_t* probes,
                                std::uint8_t* results) const {
    const hn::DFromV<Bytes> byte_tag;
    const hn::DFromV<Shorts> tag;
    const Index pitch = tiles_.code_pitch;
    const Grading grading = grading_;
    const std::uint8_t* table = plan_.responses;
    Bundle<Shorts, 2 * rows_at_once> sums;
    for (Shorts& sum : sums.lanes) sum = splat<Shorts>(0);
    Bundle<Shorts, 2 * rows_at_once> graded;
    for (Shorts& grade : graded.lanes) grade = splat<Shorts>(1);
    bool is_alive = true;
    for (int done = 0; done < grading.probes && is_alive;) {
      Bundle<Bytes, rows_at_once> batch;
      for (Bytes& sum : batch.lanes) sum = splat<Bytes>(0);
      ABREAST_UNROLL
      for (int probe = 0; probe < probes_in_batch; ++probe) {
        const Bytes response =
            hn::LoadDup128(byte_tag, table + probes[grading.probes + done + probe]);
        const std::uint8_t* seen = codes + probes[done + probe];
        ABREAST_UNROLL
        for (int row = 0; row < rows_at_once; ++row) {
          batch[row] += hn::TableLookupBytes(response, load<Bytes>(seen + row * pitch));
        }
      }
      done += probes_in_batch;
      Shorts best = splat<Shorts>(0);
      ABREAST_UNROLL
      for (int half = 0; half < 2 * rows_at_once; ++half) {
        const auto pairs = hn::BitCast(hn::DFromV<UShorts>(), batch[half / 2]);
        sums[half] +=
            hn::BitCast(tag, half % 2 == 0 ? pairs & splat<UShorts>(0xFF) : shift_right(pairs, 8));
        graded[half] = grading.grade(sums[half], done, graded[half]);
        best = best | graded[half];
      }
      is_alive = !hn::AllTrue(tag, best == splat<Shorts>(0));
    }
    ABREAST_UNROLL
    for (int row = 0; row < rows_at_once; ++row) {
      const Shorts pairs = graded[2 * row] | shift_left(graded[2 * row + 1], 8);
      store(hn::BitCast(byte_tag, pairs), results + row * tiles_.width);
    }
    return is_alive;
  }

  void collect_peaks(int angle, int scale) const {
    const hn::DFromV<Bytes> tag;
    const bool* is_hot = hot(angle, scale);
    const Index pitch = tiles_.width;
    const std::uint8_t* planes[3] = {grades(angle - 1, scale), grades(angle, scale),
                                     grades(angle + 1, scale)};
    for (int y = 1; y < height_ - 1; ++y) {
      if (!is_hot[y - y % rows_at_once]) continue;
      for (int first = 0; first < width_; first += lanes) {
        // Most poses already lose to the one above or below.
        const std::uint8_t* own = planes[1] + y * pitch + first;
        const Bytes middle = load<Bytes>(own);
        const auto tops =
            unless(load<Bytes>(own - pitch) < middle, middle < load<Bytes>(own + pitch));
        std::uint64_t bits = 0;
        hn::StoreMaskBits(tag, tops, reinterpret_cast<std::uint8_t*>(&bits));
        for (; bits != 0; bits &= bits - 1) {
          const int x = first + std::countr_zero(bits);
          const auto grade_at = [&](int dangle, int dscale, int dy, int dx) {
            return planes[dangle + 1][(dscale * tiles_.height + y + dy) * pitch + x + dx];
          };
          if (x > 0 && x < width_ - 1 && is_peak(plan_, angle, scale, grade_at)) {
            const unsigned slot = std::atomic_ref(plan_.lists.tally->candidates)++;
            if (slot >= plan_.lists.capacity) continue;
            plan_.lists.candidates[slot] = {top_ + y, left_ + x, angle, scale};
          }
        }
      }
    }
  }

  const ScanPlan& plan_;
  const Tiles& tiles_;
  const ProbeTable& probes_;
  Grading grading_;
  int left_;
  int top_;
  int width_;
  int height_;
  Allocation codes_;
  Allocation grades_;
  Allocation hot_;
};

}  // namespace

template <>
void kernel<this_target>(const ScanPlan& plan, const Launch& launch) {
  *plan.lists.tally = {};
  const int team = threads_for(plan.responses_read() * ScanPlan::cpu_ns_per_response);
  const Tiles tiles(plan, team);
  const ProbeTable probes(plan, Grading(plan).probes, tiles.code_pitch);
  run_tasks(tiles.count, team, [&](Index index) {
    TileScan(plan, tiles, probes, static_cast<int>(index)).run(launch);
  });
}

}  // namespace abreast
