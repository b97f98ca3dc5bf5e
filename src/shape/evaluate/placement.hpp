// Points and poses as complex numbers, x + iy.
#pragma once

#include <cmath>
#include <complex>
#include <numbers>

#include "abreast/shape.hpp"

namespace abreast::shape::evaluation {

using Vector = std::complex<double>;

inline double dot(Vector a, Vector b) { return a.real() * b.real() + a.imag() * b.imag(); }
inline double length(Vector v) { return std::sqrt(dot(v, v)); }
inline Vector inverse(Vector v) { return std::conj(v) / dot(v, v); }

/// The x axis after a turn. A series, since the C library's sine differs between machines.
inline Vector direction(double degrees) {
  const Vector exponent(0, -std::remainder(degrees, 360) * (std::numbers::pi / 180));
  Vector sum = 1;
  for (int power = 30; power > 0; --power) sum = 1.0 + sum * exponent / static_cast<double>(power);
  return sum;
}

/// Turns and scales, then shifts.
class Placement {
 public:
  Placement() = default;
  /// Takes `from` to `to`.
  Placement(double angle, double scale, Vector from, Vector to)
      : angle_(angle),
        scale_(scale),
        factor_(direction(angle) * scale),
        shift_(to - factor_ * from) {}
  explicit Placement(const Match& match)
      : Placement(match.angle, match.scale, 0, {match.transform[0][2], match.transform[1][2]}) {}

  double angle() const { return angle_; }
  double scale() const { return scale_; }
  Vector factor() const { return factor_; }

  Vector operator()(Vector point) const { return factor_ * point + shift_; }
  Placement after(const Placement& first) const {
    return {angle_ + first.angle_, scale_ * first.scale_, 0, (*this)(first.shift_)};
  }
  Placement undone() const { return {-angle_, 1 / scale_, shift_, 0}; }
  /// Only a placement that turns or scales has one.
  Vector fixed_point() const { return shift_ * inverse(1.0 - factor_); }

 private:
  double angle_ = 0;
  double scale_ = 1;
  Vector factor_ = 1;
  Vector shift_ = 0;
};

}  // namespace abreast::shape::evaluation
