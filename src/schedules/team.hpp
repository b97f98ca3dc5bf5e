// The reduce schedule for many small problems: a team works on one, and all its members run the
// same scalar code between sums. A team is a thread's lanes on a CPU, and a block on a GPU.
//
//   team.sum<Count>(items, terms_of)
//
// adds up `terms_of(first)`, a `Bundle<Ints, Count>` for the items from `first` on. `items` is a
// multiple of 16. The terms are integers, so that their order cannot matter.
#pragma once

#include "lanes/lanes.hpp"

#if ABREAST_ON_GPU
#include "core/gpu/block.hpp"
#endif

namespace abreast::inline ABREAST_TARGET {

template <int Count>
using Totals = Bundle<std::int32_t, Count>;

#if ABREAST_ON_GPU

template <int Threads>
struct Team {
  const Block& block;
  /// Shared memory, with room for the most terms.
  unsigned* scratch;

  template <int Count, class Terms>
  ABREAST_INLINE Totals<Count> sum(int items, const Terms& terms_of) const {
    Totals<Count> totals = {};
    block.barrier();
    if (block.thread() < Count) scratch[block.thread()] = 0;
    for (int item = block.thread(); item < items; item += Threads) {
      const Bundle<Ints, Count> terms = terms_of(item);
      ABREAST_UNROLL
      for (int i = 0; i < Count; ++i) totals[i] += terms[i];
    }
    block.barrier();
    ABREAST_UNROLL
    for (int i = 0; i < Count; ++i) warp_add(scratch + i, totals[i]);
    block.barrier();
    ABREAST_UNROLL
    for (int i = 0; i < Count; ++i) totals[i] = static_cast<std::int32_t>(scratch[i]);
    return totals;
  }
};

#else

struct Team {
  template <int Count, class Terms>
  ABREAST_INLINE Totals<Count> sum(int items, const Terms& terms_of) const {
    Bundle<Ints, Count> sums;
    for (Ints& lanes : sums.lanes) lanes = splat<Ints>(0);
    for (int first = 0; first < items; first += width_of<Ints>) {
      const Bundle<Ints, Count> terms = terms_of(first);
      ABREAST_UNROLL
      for (int i = 0; i < Count; ++i) sums[i] += terms[i];
    }
    Totals<Count> totals;
    for (int i = 0; i < Count; ++i) {
      totals[i] = hn::GetLane(hn::SumOfLanes(hn::DFromV<Ints>(), sums[i]));
    }
    return totals;
  }
};

#endif

}  // namespace abreast::inline ABREAST_TARGET
