#pragma once

#include <string>
#include <vector>

namespace abreast::cli {

/// A range of values that is widened to round numbers.
class Axis {
 public:
  struct Tick {
    double position;
    std::string label;
  };

  /// `low` is at most `high`, and above 0 if the axis is logarithmic.
  Axis(double low, double high, bool is_logarithmic);

  /// From 0 at the start of the axis to 1 at its end.
  double position(double value) const;
  std::vector<Tick> ticks() const;

 private:
  double linear(double value) const;

  bool is_logarithmic_;
  double step_;
  /// In steps.
  double first_;
  double last_;
};

}  // namespace abreast::cli
