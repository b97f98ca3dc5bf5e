// The products of every standardised line of one set with every one of another.
//
// Each is summed in order over blocks of samples, and the blocks are added in order within each
// split of the time axis. The splits depend on the sizes alone, so every device gives the same
// bits.
#pragma once

#include "signal/stats/moments.hpp"

namespace abreast::signal {

constexpr int product_block = 256;

/// Lines of type T with their samples close together, and their moments as a whole.
struct Series {
  template <class T>
  struct Standard {
    T mean;
    T rest_of_mean;
    T scale;  ///< NaN for a flat channel.

    ABREAST_PORTABLE T operator()(T value) const { return (value - mean - rest_of_mean) * scale; }
  };

  template <class T>
  ABREAST_PORTABLE Standard<T> standard(Index line) const {
    const Moments& whole = pyramid.node(lines.channel_of(line), pyramid.levels - 1, 0);
    const double share = 1 / static_cast<double>(lines.length);
    const bool is_real = line % lines.parts == 0;
    const double pivot = is_real ? whole.pivot.re : whole.pivot.im;
    const double offset = (is_real ? whole.sum.re : whole.sum.im) * share;
    const auto mean = static_cast<T>(pivot + offset);
    return {mean, static_cast<T>(pivot - mean + offset),
            static_cast<T>(1 / std::sqrt(whole.spread(share)))};
  }

  Lines lines;
  MomentPyramid pyramid;
};

struct ProductPlan {
  /// Room for the widest tile to overhang.
  static constexpr int column_multiple = 16;

  template <class T>
  ABREAST_PORTABLE T* row_of_sums(Index split, Index row) const {
    return static_cast<T*>(sums) + (split * rows.lines.count + row) * pitch;
  }

  Series rows;
  Series columns;
  bool is_symmetric;  ///< Then only the upper triangle is needed.
  Index splits;
  Index split_length;
  void* sums;
  Index pitch;
};

/// Adds up the splits, and joins the parts of complex series.
struct CoefficientPlan {
  ProductPlan products;
  Lines target;  ///< A channel for each row.
};

}  // namespace abreast::signal
