// A FIR filter as one dot product for each result, for ratios whose period is long.
//
// Lanes go along the taps. Every device keeps the same partial sums and adds them as a tree. Where
// a designed filter has very many phases, its taps come from polynomials in the phase.
#pragma once

#include <memory>
#include <vector>

#include "signal/fir/fir.hpp"

namespace abreast::signal {

/// Within 1e-8 and 1e-14 of the largest tap.
template <class T>
constexpr int tap_degree = sizeof(T) == 4 ? 3 : 6;

struct DotLayout {
  /// Phases that have the same number of taps, in equal segments.
  struct Range {
    Index first_phase;
    double segments_per_phase;
    Index first_row;
  };

  int partials;  ///< 8 or 32.
  bool is_interpolated;
  /// Taps in a row, in the order of their samples. Zeros at the start make it a multiple of
  /// `partials`.
  Index length;
  /// Without interpolation, each phase has a row; those from this one on share its zeros.
  Index last_row;
  /// With it, each segment has a row for each power.
  Range ranges[2];
  Index filter_size;  ///< 0 if all channels share one.
};

template <class T>
struct Dots {
  DotLayout layout;
  std::vector<T> taps;
};

template <class T>
std::shared_ptr<const Dots<T>> dots_for(const Fir& fir);

/// The most samples before a result's last that this method reads.
constexpr Index dot_history(Index reach) { return round_up(reach, 32); }

/// Source and target have one type and their samples close together.
struct DotPlan {
  const Fir& fir;
  const FirJob& job;
};

}  // namespace abreast::signal
