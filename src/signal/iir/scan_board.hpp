// Where the blocks of a GPU's scan leave states for each other.
#pragma once

#include <cstring>
#include <type_traits>

#include "core/portable.hpp"

namespace abreast::inline ABREAST_TARGET {

/// The tree's entries. All bits set marks one that has not been posted.
template <class T>
struct Board {
  using Word = std::conditional_t<sizeof(T) == 4, unsigned, unsigned long long>;
  static constexpr Word absent = ~Word{0};
  static constexpr int max_levels = 7;

  volatile Word* words;
  Index entries;  ///< Of all lines and levels. Each value of a state has such a row.
  int levels;
  unsigned line_entries;
  unsigned level_starts[max_levels];

  ABREAST_INLINE Index place(unsigned line, int level, unsigned index) const {
    return Index{line} * line_entries + level_starts[level] + index;
  }

  template <class State>
  ABREAST_INLINE void post(Index at, const State& state) const {
    Word own[sizeof(State) / sizeof(Word)];
    memcpy(own, &state, sizeof state);
    ABREAST_UNROLL
    for (int i = 0; i < int{sizeof(State) / sizeof(Word)}; ++i) {
      // Still a NaN.
      words[i * entries + at] = own[i] == absent ? absent - 1 : own[i];
    }
  }

  template <class State>
  ABREAST_INLINE State await(Index at) const {
    Word seen[sizeof(State) / sizeof(Word)];
    for (bool missing = true; missing;) {
      missing = false;
      ABREAST_UNROLL
      for (int i = 0; i < int{sizeof(State) / sizeof(Word)}; ++i) {
        seen[i] = words[i * entries + at];
        missing |= seen[i] == absent;
      }
    }
    State state;
    memcpy(&state, seen, sizeof state);
    return state;
  }
};

}  // namespace abreast::inline ABREAST_TARGET
