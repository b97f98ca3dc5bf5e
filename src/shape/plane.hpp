#pragma once

#include <algorithm>
#include <span>

#include "abreast/core/array.hpp"
#include "core/portable.hpp"

namespace abreast::shape {

/// A grid of values on the host. They come from the pool, which spares a large template its page
/// faults.
template <class T>
class Plane {
 public:
  Plane() = default;
  Plane(int columns, int rows, T fill = {}) : Plane(undefined(columns, rows)) {
    std::ranges::fill(values, fill);
  }
  /// Takes over a contiguous (H, W) array.
  explicit Plane(const Array& owned)
      : width(static_cast<int>(owned.shape()[1])),
        height(static_cast<int>(owned.shape()[0])),
        values(static_cast<T*>(owned.data()), owned.size()),
        array_(owned) {}
  Plane(const Plane& other) : Plane(undefined(other.width, other.height)) {
    std::ranges::copy(other.values, values.begin());
  }
  Plane(Plane&&) = default;
  Plane& operator=(Plane&&) = default;
  Plane& operator=(const Plane& other) { return *this = Plane(other); }

  static Plane undefined(int columns, int rows) {
    return Plane(Array::empty({rows, columns}, dtype_of<T>()));
  }

  bool contains(int x, int y) const { return x >= 0 && x < width && y >= 0 && y < height; }
  T& operator()(int x, int y) { return values[Index{y} * width + x]; }
  const T& operator()(int x, int y) const { return values[Index{y} * width + x]; }
  const Array& array() const { return array_; }

  int width = 0;
  int height = 0;
  std::span<T> values;

 private:
  Array array_;
};

/// A plane that stands for a larger one, with a value for each square of `cell` pixels.
struct Reduced {
  int cell = 1;
  Plane<std::uint8_t> cells;
};

}  // namespace abreast::shape
