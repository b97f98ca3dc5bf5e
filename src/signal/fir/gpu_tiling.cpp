#include "signal/fir/gpu_tiling.hpp"

#include <algorithm>
#include <limits>

namespace abreast::signal {

Index Tiling::pitch(const Ratio& ratio) const {
  const Index samples = multiple * Period::of(ratio).samples;
  if (slice == 0) return samples + period_padding(samples);
  return (band_rows(ratio, slice * group_size) + 2) | 1;
}

Index Tiling::shared_values(const Ratio& ratio) const {
  const Index overhang = band_rows(ratio, group_size) + 2;
  return warps * outlet_values(group_size) + lanes * sets * pitch(ratio) +
         (slice == 0 ? overhang + ceil_div(overhang, 4) : 0);
}

Tiling Tiling::choose(const BandPlan& plan) {
  const Ratio& ratio = plan.fir.ratio;
  const Period least = Period::of(ratio);
  Tiling best{8, 1, 1};
  double least_cost = std::numeric_limits<double>::infinity();
  const auto consider = [&](const Tiling& tiling) {
    const Index bytes = tiling.shared_values(ratio) * plan.job.target.value_bytes;
    if (bytes > max_band_tile_bytes) return false;
    const Index results = tiling.multiple * least.results;
    const Index block_results = tiling.slice == 0 ? results : tiling.slice * tiling.group_size;
    const int sums = tiling.group_size * tiling.sets;
    // A load of one value takes as long as four multiplications.
    const Index group_cost =
        band_rows(ratio, tiling.group_size) * 4 * (tiling.sets + tiling.group_size) + 16 * sums;
    const Index tile_cost =
        ceil_div(block_results, warps * tiling.group_size) * group_cost + bytes / 32 + 200;
    const Index tiles = ceil_div(plan.job.target.length, results * lanes * tiling.sets) *
                        ceil_div(results, block_results);
    constexpr double roomy_bytes = 32 << 10;
    const double cost = static_cast<double>(tiles * tile_cost) *
                        std::max(1.0, static_cast<double>(bytes) / roomy_bytes);
    if (cost < least_cost) best = tiling;
    least_cost = std::min(least_cost, cost);
    return true;
  };
  for (const auto& [size, sets] : {std::pair(8, 4), {8, 2}, {4, 2}, {8, 1}}) {
    for (int multiple = 1; multiple <= 64 && consider({size, sets, multiple});) ++multiple;
    for (int slice = 1;
         slice <= 16 && slice * size < least.results && consider({size, sets, 1, slice});)
      ++slice;
  }
  return best;
}

}  // namespace abreast::signal
