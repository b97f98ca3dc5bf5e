#pragma once

#include <string_view>
#include <vector>

#include "abreast/core.hpp"
#include "core/portable.hpp"

namespace abreast::signal {

/// An array of any type and device, as doubles on the host.
struct Coefficients {
  /// Refuses values that are not finite, naming them after `argument`.
  static Coefficients read(std::string_view argument, const View& view, Stream stream = {});
  static Coefficients read_unchecked(const View& view, Stream stream = {});

  int parts() const { return is_complex ? 2 : 1; }
  /// The extent of the last axis; 1 for a scalar.
  Index length() const { return shape.size() == 0 ? 1 : shape[shape.size() - 1]; }
  /// All but the last `axes` axes.
  Shape leading_shape(int axes = 1) const;

  Shape shape;
  bool is_complex = false;
  std::vector<double> values;  ///< Row-major, with each imaginary part after its real part.
};

}  // namespace abreast::signal
