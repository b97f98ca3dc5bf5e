// A FIR filter as a band matrix, for ratios with a short period.
//
// Results repeat their taps every period, so each lane takes a different period and all lanes share
// their taps. A few neighbouring results form a group, which reads each of its samples once. Every
// result adds its products in the order of the samples.
#pragma once

#include <memory>
#include <vector>

#include "signal/fir/fir.hpp"

namespace abreast::signal {

/// The least that a period can be: its results, and the samples that it moves on.
struct Period {
  static Period of(const Ratio& ratio);

  /// As many of it as have at most `most_results`, but at least one.
  Period within(Index most_results) const {
    const Index multiple = most_results > results ? most_results / results : 1;
    return {multiple * results, multiple * samples};
  }

  Index results;
  Index samples;
};

/// A tile that fills more of a GPU's shared memory leaves too few threads at work.
constexpr Index max_band_tile_bytes = 62 << 10;
constexpr int max_group_size = 8;

/// How many samples a group reads, at most.
Index band_rows(const Ratio& ratio, int group_size);
/// Whether the ratio suits this method. The same for all devices, which keeps their bits the same.
bool suits_band(const Ratio& ratio, int value_bytes);

struct BandLayout {
  struct Group {
    int first_row;  ///< From the period's `first_sample`.
    int first_tap;  ///< Within its filter's taps, which are by row and then result.
  };

  ABREAST_PORTABLE Index first_sample(Index period) const { return period * samples + lead; }

  int results;  ///< In a period.
  int samples;
  int groups;
  int rows;      ///< Of a group.
  int all_rows;  ///< Of a period.
  Index lead;
  Index filter_size;  ///< 0 if all channels share one.
};

template <class T>
struct Band {
  BandLayout layout;
  std::vector<BandLayout::Group> groups;
  std::vector<T> taps;
};

/// For a period that is `multiple` times the least.
template <class T>
std::shared_ptr<const Band<T>> band_for(const Fir& fir, int group_size, Index multiple);

/// The periods that hold a job's results.
struct PeriodRange {
  PeriodRange(const FirJob& job, Index results)
      : first(floor_div(job.first_result, results)),
        count(floor_div(job.first_result + job.target.length - 1, results) + 1 - first) {}

  Index first;
  Index count;
};

/// Source and target have one type and their samples close together.
struct BandPlan {
  const Fir& fir;
  const FirJob& job;
};

/// For up = down = 1: each row of the band is then the one before, shifted.
struct SlidingPlan : BandPlan {};

}  // namespace abreast::signal
