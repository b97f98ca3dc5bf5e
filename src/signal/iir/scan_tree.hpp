// How the tiles of a GPU's scan hand their states on.
//
// Each posts what it leaves from rest, and the last of every 32 also posts their total, one level
// up. A tile's true state then takes one warp-wide scan for each level, of entries that are the
// same whichever blocks finish first.
#pragma once

#include <cstring>
#include <type_traits>

#include "core/gpu/warp.hpp"
#include "signal/iir/scan_steps.hpp"

namespace abreast::inline ABREAST_TARGET {

template <class T, int Sections>
struct ScanTree {
  using State = Bundle<SectionState<T>, Sections>;
  using Matrix = signal::Coupling<T>[signal::coupling_count(Sections)];
  using Word = std::conditional_t<sizeof(T) == 4, unsigned, unsigned long long>;
  /// Fills the memory of entries that have not been posted.
  static constexpr int absent_byte = 0xFF;

  ScanTree(Index lines, Index tiles, int level_count) : levels(level_count) {
    for (int level = 0; level < levels; ++level) {
      level_starts_[level] = line_entries_;
      line_entries_ += (tiles - 1) >> level * signal::gpu_level_bits;
    }
    entries_ = line_entries_ * lines;
  }

  Index bytes() const { return entries_ * Index{sizeof(State)}; }

  /// What `own` leaves if `before` comes earlier, by as much as `power` spans.
  ABREAST_INLINE static State joined(const signal::Coupling<T>* power, const State& before,
                                     State own) {
    add_carried(own.lanes, power, before.lanes, std::integral_constant<int, Sections>());
    return own;
  }

  /// Joins each lane's state to the one `span` lanes earlier.
  ABREAST_INLINE static State scan_step(const Block& block, const signal::Coupling<T>* power,
                                        int span, const State& state) {
    const int lane = block.thread() % warp_size;
    const State before = from_lane(block, state, max(lane - span, 0));
    return lane >= span ? joined(power, before, state) : state;
  }

  // Both are for a whole warp. `powers` are those of 1, 2, 4 and so on tiles.

  /// The last lane has the tile's `total`.
  ABREAST_INLINE void post(const Block& block, const Matrix* powers, unsigned line, unsigned tile,
                           State total) const {
    const int lane = block.thread() % warp_size;
    constexpr int last = warp_size - 1;
    for (int level = 0;; ++level, tile /= warp_size) {
      if (lane == last) write(place(line, level, tile), total);
      if (tile % warp_size != last) return;
      if (lane < last) total = await(place(line, level, tile - last + lane));
      total = scan_level(block, powers, level, total, last);
    }
  }

  /// From the `state` at the line's start.
  ABREAST_INLINE State state_before(const Block& block, const Matrix* powers, unsigned line,
                                    unsigned tile, State state) const {
    const int lane = block.thread() % warp_size;
    for (int level = levels - 1; level >= 0; --level) {
      const unsigned index = tile >> level * signal::gpu_level_bits;
      const auto earlier = static_cast<int>(index % warp_size);
      if (lane >= 1 && lane <= earlier)
        state = await(place(line, level, index - earlier + lane - 1));
      state = from_lane(block, scan_level(block, powers, level, state, earlier), earlier);
    }
    return state;
  }

  volatile Word* words = nullptr;
  int levels;

 private:
  static constexpr Word absent = ~Word{0};
  static constexpr int state_words = 2 * Sections;
  static constexpr int max_levels = 7;

  ABREAST_INLINE static State scan_level(const Block& block, const Matrix* powers, int level,
                                         State state, int last_lane) {
    ABREAST_NO_UNROLL
    for (int step = 0; 1 << step <= last_lane; ++step) {
      state = scan_step(block, powers[level * signal::gpu_level_bits + step], 1 << step, state);
    }
    return state;
  }

  ABREAST_INLINE Index place(unsigned line, int level, unsigned index) const {
    return Index{line} * line_entries_ + level_starts_[level] + index;
  }

  /// Each word shows by itself that it has come, so no fence is needed.
  ABREAST_INLINE void write(Index at, const State& state) const {
    Word own[state_words];
    memcpy(own, &state, sizeof state);
    ABREAST_UNROLL
    for (int i = 0; i < state_words; ++i) {
      words[i * entries_ + at] = own[i] == absent ? absent - 1 : own[i];  // Both are NaN.
    }
  }

  ABREAST_INLINE State await(Index at) const {
    Word seen[state_words];
    for (bool missing = true; missing;) {
      missing = false;
      ABREAST_UNROLL
      for (int i = 0; i < state_words; ++i) {
        seen[i] = words[i * entries_ + at];
        missing |= seen[i] == absent;
      }
    }
    State state;
    memcpy(&state, seen, sizeof state);
    return state;
  }

  Index entries_ = 0;  ///< Of all lines and levels. Each word of a state has such a row.
  unsigned line_entries_ = 0;
  unsigned level_starts_[max_levels] = {};
};

}  // namespace abreast::inline ABREAST_TARGET
