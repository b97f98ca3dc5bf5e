// How much a cascade of real second-order sections amplifies, along the way and as a whole.
#pragma once

#include <complex>
#include <span>
#include <vector>

namespace abreast::signal {

/// The values that a row of `sos` has.
constexpr int sos_row = 6;

/// Values of 1/z to judge a filter at: beside each pole, and evenly spread. They keep off the unit
/// circle by a little, since poles may lie on it.
std::vector<std::complex<double>> probe_points(std::span<const double> sos);

/// The largest magnitude of a pole.
double pole_radius(std::span<const double> sos);

/// A polynomial in 1/z.
template <class T>
std::complex<T> evaluate(std::span<const double> coefficients, std::complex<T> point) {
  T re = 0;
  T im = 0;
  for (auto next = coefficients.rbegin(); next != coefficients.rend(); ++next) {
    const T turned = re * point.real() - im * point.imag() + *next;
    im = re * point.imag() + im * point.real();
    re = turned;
  }
  return {re, im};
}

/// Gains at the probe points. All are logarithms to base 2, since they may span more than a double.
class Gains {
 public:
  explicit Gains(std::span<const double> sos);

  /// Of the sections before `end`.
  double peak_before(int end) const { return peak(0, end); }
  /// How much larger a rounding error between two sections can come out than it went in, both
  /// relative to the signal there.
  double error_growth() const;
  /// An order of the sections that keeps `error_growth` low.
  std::vector<int> steady_order() const;

 private:
  double peak(int begin, int end) const;
  double between(int begin, int end, int point) const {
    return running_[end * points_ + point] - running_[begin * points_ + point];
  }

  int sections_;
  int points_;
  std::vector<double> running_;  ///< By section, then point: the gain of the sections before.
};

/// Puts the sections in `steady_order` if that spares them much of their errors.
void steady(std::span<double> sos);

}  // namespace abreast::signal
