#include "signal/fir/band.hpp"

#include <numeric>

#include "signal/fir/taps.hpp"

namespace abreast::signal {
namespace {

template <class T>
Band<T> make_band(const Fir& fir, int group_size, Index multiple) {
  const Ratio& ratio = fir.ratio;
  const Period period = Period::of(ratio);
  Band<T> band;
  BandLayout& layout = band.layout;
  layout.results = static_cast<int>(multiple * period.results);
  layout.samples = static_cast<int>(multiple * period.samples);
  layout.groups = ceil_div(layout.results, group_size);
  layout.lead = ratio.first(ratio.place(0));
  layout.rows = 1;
  const auto first_of = [&](Index group) { return ratio.first(ratio.place(group * group_size)); };
  const Index distinct =
      std::min<Index>(layout.groups, period.results / std::gcd(period.results, group_size));
  for (Index group = 0; group < distinct; ++group) {
    const Index last = ratio.place((group + 1) * group_size - 1).last;
    layout.rows = std::max(layout.rows, static_cast<int>(last + 1 - first_of(group)));
  }
  band.groups.reserve(layout.groups);
  for (Index group = 0; group < layout.groups; ++group) {
    band.groups.push_back({static_cast<int>(first_of(group) - layout.lead),
                           static_cast<int>(group % distinct * layout.rows * group_size)});
  }
  layout.all_rows = band.groups.back().first_row + layout.rows;

  const Index filter_size = distinct * layout.rows * group_size;
  layout.filter_size = fir.filters > 1 ? filter_size : 0;
  band.taps.resize(fir.filters * filter_size);
  const std::vector<double> taps = real_taps_of(fir);
  for (Index result = 0; result < distinct * group_size; ++result) {
    const Index group = result / group_size;
    const Ratio::Place place = ratio.place(result);
    const Index last = band.groups[group].first_tap + (place.last - first_of(group)) * group_size +
                       result % group_size;
    for (Index filter = 0; filter < fir.filters; ++filter) {
      for (Index tap = place.phase, at = last; tap < ratio.taps;
           tap += ratio.up, at -= group_size) {
        band.taps[filter * filter_size + at] = static_cast<T>(taps[filter * ratio.taps + tap]);
      }
    }
  }
  return band;
}

}  // namespace

Period Period::of(const Ratio& ratio) {
  const Index common = std::gcd(ratio.up, ratio.down);
  return {ratio.up / common, ratio.down / common};
}

Index band_rows(const Ratio& ratio, int group_size) {
  return ratio.reach() + ceil_div((group_size - 1) * ratio.down, ratio.up);
}

bool suits_band(const Ratio& ratio, int value_bytes) {
  constexpr Index max_results = 4096;
  // Beyond this, the results of a group share too few of their samples.
  constexpr Index max_samples_per_result = 12;
  constexpr Index warp_periods = 32;
  const Period period = Period::of(ratio);
  const Index rows = band_rows(ratio, max_group_size);
  // The periods of a tile follow each other, or else each has the samples of one group.
  const Index samples =
      std::min(warp_periods * (period.samples + 1) + rows + rows / 4,
               period.results > max_group_size ? warp_periods * (rows + 3) : max_band_tile_bytes);
  constexpr Index other_values = 1280;
  // Without a change of rate a GPU has a longer tile, and the taps beside it.
  const Index taps = ratio.up == ratio.down ? rows + other_values + 64 : 0;
  return period.results <= max_results && ratio.down <= max_samples_per_result * ratio.up &&
         (samples + taps + other_values) * value_bytes <= max_band_tile_bytes;
}

template <class T>
std::shared_ptr<const Band<T>> band_for(const Fir& fir, int group_size, Index multiple) {
  return remembered_for(fir, group_size, multiple,
                        [&] { return make_band<T>(fir, group_size, multiple); });
}

template std::shared_ptr<const Band<float>> band_for(const Fir&, int, Index);
template std::shared_ptr<const Band<double>> band_for(const Fir&, int, Index);

}  // namespace abreast::signal
