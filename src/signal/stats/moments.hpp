// Means and variances of any stretch of a signal, without cancellation.
//
// Sums are of the differences from a sample of the stretch itself, so an offset costs no precision
// and a flat stretch has a variance of exactly 0. A pyramid holds them for aligned pieces.
#pragma once

#include <algorithm>
#include <cmath>

#include "core/launch.hpp"
#include "signal/lines.hpp"

namespace abreast::signal {

struct Sample {
  double re = 0;
  double im = 0;

  ABREAST_PORTABLE Sample operator-(const Sample& other) const {
    return {re - other.re, im - other.im};
  }
  ABREAST_PORTABLE double dot(const Sample& other) const { return re * other.re + im * other.im; }
};

/// A real or complex channel of type T.
template <class T, int Parts>
struct Channel {
  ABREAST_PORTABLE Channel(const Lines& lines, Index index) : line(lines.line<T>(index * Parts)) {}
  ABREAST_PORTABLE Sample operator[](Index at) const {
    return {line[at], Parts == 2 ? (&line[at])[1] : 0};
  }

  Line<T> line;
};

struct Moments {
  Sample pivot;
  Sample sum = {};
  double squares = 0;
  double peak = 0;  ///< The largest finite part of a sample.

  template <int Parts>
  ABREAST_PORTABLE void add(const Sample& sample) {
    const Sample offset = sample - pivot;
    sum.re += offset.re;
    if (Parts == 2) sum.im += offset.im;
    squares += Parts == 2 ? offset.dot(offset) : offset.re * offset.re;
  }

  ABREAST_PORTABLE void add(const Moments& other, double count) {
    const Sample shift = other.pivot - pivot;
    sum = {sum.re + (other.sum.re + count * shift.re), sum.im + (other.sum.im + count * shift.im)};
    squares += other.squares + (2 * shift.dot(other.sum) + count * shift.dot(shift));
    peak = std::max(peak, other.peak);
  }

  /// The sum of squared distances from the mean.
  ABREAST_PORTABLE double spread(double one_over_count) const {
    return squares - sum.dot(sum) * one_over_count;
  }
};

struct MomentPyramid {
  static constexpr int leaf_bits = 5;
  static constexpr int branch_bits = 2;
  static constexpr int max_levels = 24;

  ABREAST_PORTABLE static int bits_at(int level) { return leaf_bits + level * branch_bits; }
  ABREAST_PORTABLE Index count_at(int level) const { return ((length - 1) >> bits_at(level)) + 1; }
  ABREAST_PORTABLE Moments& node(Index channel, int level, Index index) const {
    return nodes[channel * channel_nodes + level_starts[level] + index];
  }

  Moments* nodes;
  Index length;
  int levels;
  Index channel_nodes;
  Index level_starts[max_levels];
};

/// Fills one level, the first from `source`: float32 or float64.
struct MomentPlan {
  Lines source;
  MomentPyramid pyramid;
  int level;
};

class OwnPyramid {
 public:
  /// Up to pieces of at least `top_length` samples, or the whole.
  OwnPyramid(const Lines& source, Index top_length, const Launch& launch);
  const MomentPyramid& pyramid() const { return pyramid_; }

 private:
  Array memory_;
  MomentPyramid pyramid_{};
};

}  // namespace abreast::signal
