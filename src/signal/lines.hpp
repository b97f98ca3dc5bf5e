// How kernels see a signal.
#pragma once

#include <cstddef>

#include "abreast/core.hpp"
#include "core/portable.hpp"

namespace abreast::signal {

/// One line of values, `step` elements apart.
template <class T>
struct Line {
  T* first;
  Index step;

  ABREAST_PORTABLE T& operator[](Index index) const { return first[index * step]; }
};

/// A signal as lines of real values. Channels are in row-major order, and a complex one is two
/// lines. Values must be aligned to their size.
struct Lines {
  struct Axis {
    Index extent;
    Index stride;
  };

  static Lines of(const View& view, int axis);

  template <class T>
  ABREAST_PORTABLE Line<T> line(Index index) const {
    return {reinterpret_cast<T*>(data + offset(index)), step / Index{sizeof(T)}};
  }

  ABREAST_PORTABLE Index channel_of(Index line) const { return line >> (parts - 1); }

  ABREAST_PORTABLE Index offset(Index line) const {
    Index bytes = (line & (parts - 1)) * value_bytes;
    Index channel = channel_of(line);
    for (int axis = 0; axis < rank - 1; ++axis) {
      const Index rest = channel / axes[axis].extent;
      bytes += (channel - rest * axes[axis].extent) * axes[axis].stride;
      channel = rest;
    }
    return rank == 0 ? bytes : bytes + channel * axes[rank - 1].stride;
  }

  ABREAST_PORTABLE Index channels() const { return count / parts; }
  Index size() const { return count * length; }
  /// How many values lie from one sample to the next: 1 unless lines are interleaved.
  Index spacing() const { return length > 1 ? (step < 0 ? -step : step) / value_bytes : 1; }

  /// Samples [begin, end).
  Lines cut(Index begin, Index end) const;
  Lines reversed() const;
  /// Samples 0, `stride` and so on.
  Lines every(Index stride) const;
  /// The real or the imaginary parts.
  Lines part(int index) const;

  std::byte* data = nullptr;
  DType dtype = DType::float32;  ///< Never complex.
  int value_bytes = 4;
  int parts = 1;
  int rank = 0;
  Index length = 0;
  Index step = 0;  ///< In bytes, like the strides.
  Index count = 0;
  Axis axes[Extents::max_rank] = {};  ///< Of the channels, fastest first.
};

}  // namespace abreast::signal
