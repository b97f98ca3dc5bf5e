#pragma once

#include <cmath>
#include <limits>

#include "core/hints.hpp"
#include "signal/fir/fir.hpp"

namespace abreast::inline ABREAST_TARGET {

/// A line of a job's source, which goes on for ever at both ends. Samples have the job's numbers.
template <class T>
struct ExtendedLine {
  ABREAST_INLINE ExtendedLine(const signal::FirJob& job, Index index)
      : line(job.source.line<const T>(index)),
        begin(job.first_sample),
        length(job.source.length),
        extension(job.extension),
        fill(index % job.source.parts == 0 ? static_cast<T>(job.fill) : 0) {}

  ABREAST_INLINE bool holds(Index first, Index count) const {
    return first >= begin && first + count <= begin + length;
  }
  ABREAST_INLINE const T* address(Index sample) const { return &line[sample - begin]; }

  ABREAST_INLINE T operator[](Index sample) const {
    if (holds(sample, 1)) return line[sample - begin];
    return extension == signal::Extension::constant
               ? fill
               : outside(line, length, extension, sample - begin);
  }

  /// A result as plainly as it is defined, for those that came out as NaN: the quick sums pad their
  /// taps with zeros, and a NaN must not reach further for that.
  ABREAST_INLINE T exact_sum(const signal::Ratio& ratio, const signal::Ratio::Place& place,
                             const auto& tap_for) const {
    const bool ends = extension == signal::Extension::constant && fill == 0;
    const Index first = ends ? std::max(ratio.first(place), begin) : ratio.first(place);
    const Index last = ends ? std::min(place.last, begin + length - 1) : place.last;
    if (holds(first, last + 1 - first) && has_nan(address(first), last + 1 - first)) {
      return std::numeric_limits<T>::quiet_NaN();
    }
    T sum = 0;
    for (Index sample = first; sample <= last; ++sample) {
      sum = std::fma(tap_for(sample), (*this)[sample], sum);
      if (std::isnan(sum)) return std::numeric_limits<T>::quiet_NaN();
    }
    return sum + T{0};
  }

  signal::Line<const T> line;
  Index begin;
  Index length;
  signal::Extension extension;
  T fill;

 private:
  ABREAST_INLINE bool has_nan(const T* values, Index count) const {
    int found = 0;
    for (Index i = 0; i < count; ++i) found |= std::isnan(values[i * line.step]) ? 1 : 0;
    return found != 0;
  }

  ABREAST_COLD static T outside(signal::Line<const T> line, Index length,
                                signal::Extension extension, Index at) {
    using signal::Extension;
    const Index last = length - 1;
    const T head = line[0];
    const T tail = line[last];
    if (extension == Extension::edge || (last == 0 && extension != Extension::antisymmetric)) {
      return at < 0 ? head : tail;
    }
    if (extension == Extension::smooth || extension == Extension::line) {
      const T slope = extension == Extension::line ? (tail - head) / static_cast<T>(last)
                      : at < 0                     ? line[1] - head
                                                   : tail - line[last - 1];
      return at < 0 ? head + static_cast<T>(at) * slope : tail + static_cast<T>(at - last) * slope;
    }
    const bool shares_ends = extension == Extension::reflect || extension == Extension::antireflect;
    const Index half = shares_ends ? last : length;
    const Index halves = signal::floor_div(at, half);
    const Index within = at - halves * half;
    const bool is_turned = halves % 2 != 0 && extension != Extension::wrap;
    const T value = line[is_turned ? last - within : within];
    if (extension == Extension::antisymmetric) return is_turned ? -value : value;
    if (extension != Extension::antireflect) return value;
    // Two turns, one about each end, shift the line by twice its rise.
    const Index shifts = halves / 2;
    const T turned = is_turned ? 2 * (at < 0 ? head : tail) - value : value;
    return shifts == 0 ? turned : turned + static_cast<T>(2 * shifts) * (tail - head);
  }
};

}  // namespace abreast::inline ABREAST_TARGET
