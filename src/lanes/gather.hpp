// Reads from a different place for each lane.
#pragma once

#include "lanes/lanes.hpp"

#if !ABREAST_ON_GPU
#include "lanes/cpu_rearrange.hpp"
#endif

namespace abreast::inline ABREAST_TARGET {

/// An offset for each lane. Loading runs and transposing them beats a CPU's gather instructions.
class Places {
 public:
  ABREAST_INLINE explicit Places(Ints offsets) { store(offsets, offsets_); }

  /// The four values from `base + offset` on.
  ABREAST_INLINE Bundle<Ints, 4> four_from(const std::int32_t* base) const {
#if ABREAST_ON_GPU
    const std::int32_t* run = base + offsets_[0];
    return {{run[0], run[1], run[2], run[3]}};
#else
    return load_columns<Ints>([&](int lane)
                                  ABREAST_INLINE_LAMBDA { return base + offsets_[lane]; });
#endif
  }

 private:
  std::int32_t offsets_[width_of<Ints>];
};

}  // namespace abreast::inline ABREAST_TARGET
