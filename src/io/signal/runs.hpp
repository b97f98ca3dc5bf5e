#pragma once

#include <algorithm>

#include "core/fail.hpp"
#include "io/signal/sample_format.hpp"

namespace abreast::io {

/// Calls `use(first, end)` for runs of `frames` that keep the buffers of a conversion small.
template <class Use>
void for_each_run(const SignalInfo& info, std::int64_t frames,
                  const std::function<bool()>& interrupted, const Use& use) {
  const std::int64_t step = std::max<std::int64_t>((1 << 20) / numbers_per_frame(info), 1);
  for (std::int64_t first = 0; first < frames; first += step) {
    if (first > 0 && interrupted && interrupted()) fail(ErrorKind::interrupted, "interrupted");
    use(first, std::min(first + step, frames));
  }
}

}  // namespace abreast::io
