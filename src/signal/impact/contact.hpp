// Hertz's theory of an elastic ball that hits a surface.
#pragma once

#include <cmath>

namespace abreast::signal::impact {

/// At 1 m/s. `modulus` is that of the two bodies in series.
inline double hertz_contact_time(double mass, double radius, double modulus) {
  return 2.87 * std::pow(mass * mass / (radius * modulus * modulus), 0.2);
}

/// A faster hit is shorter, and so brighter.
inline double contact_time_at(double speed, double at_unit_speed) {
  return at_unit_speed * std::pow(speed, -0.2);
}

/// The frequency above which the force has little to give.
inline double corner_frequency(double contact_time) { return 0.5 / contact_time; }

/// The envelope of the spectrum of the force, which is about half a sine. It is 1 at 0 Hz.
inline double force_spectrum(double frequency, double contact_time) {
  const double ratio = frequency / corner_frequency(contact_time);
  return 1 / std::sqrt(1 + ratio * ratio * ratio * ratio);
}

}  // namespace abreast::signal::impact
