// An analogue low-pass with its edge at 1 is moved to the band, and then to the z plane.
#include <array>
#include <cmath>
#include <limits>
#include <numbers>

#include "abreast/signal/design.hpp"
#include "abreast/signal/filter.hpp"
#include "core/names.hpp"
#include "signal/design/edges.hpp"
#include "signal/design/roots.hpp"

namespace abreast::signal {
namespace design {
namespace {

constexpr std::string_view band_names[] = {"lowpass", "highpass", "bandpass", "bandstop"};
constexpr Real pi = std::numbers::pi_v<Real>;

/// Beyond this the level itself underflows.
constexpr double max_decibels = 3000;

/// An analogue low-pass, by the angle from the real axis at which Butterworth's has a pole.
struct Prototype {
  Root (*pole)(Real angle, Real spread);
  Root (*zero)(Real angle) = nullptr;  ///< Without it, and for the angle 0, they are at infinity.
  Real spread = 0;                     ///< Of Chebyshev's ellipse.
  Real gain_at_zero = 1;
};

Root on_ellipse(Real angle, Real spread) { return -std::sinh(Root(spread, angle)); }

/// Chebyshev's epsilon, for a ripple of this depth.
Real ripple_factor(std::string_view argument, double decibels) {
  if (!(decibels > 0 && decibels <= max_decibels)) {
    fail(ErrorKind::value, "{} is {}; it must be above 0 and at most {} dB", argument, decibels,
         max_decibels);
  }
  return std::sqrt(std::expm1(decibels * std::numbers::ln10_v<Real> / 10));
}

/// Takes the prototype's plane to the z plane.
class BandMap {
 public:
  explicit BandMap(const IirOptions& options)
      : inverted_(options.btype == Band::highpass || options.btype == Band::bandstop),
        two_edges_(options.btype == Band::bandpass || options.btype == Band::bandstop) {
    const std::string_view band = band_names[static_cast<int>(options.btype)];
    const std::size_t wanted = two_edges_ ? 2 : 1;
    const int highest = max_order / static_cast<int>(wanted);
    if (options.order < 0 || options.order > highest) {
      fail(ErrorKind::value, "the order is {}; allowed for a {} are 0 to {}", options.order, band,
           highest);
    }
    if (options.cutoff.size() != wanted) {
      fail(ErrorKind::value, "the cutoff is [{}]; a {} has {}", fmt::join(options.cutoff, ", "),
           band, two_edges_ ? "two edges" : "one edge");
    }
    const std::vector<double> edges = normalized_edges("the cutoff", options.cutoff, options.fs);
    // The bilinear transform bends frequencies, so they are bent the other way first.
    const Real low = two_edges_ ? std::tan(pi / 2 * edges.front()) : 0;
    const Real high = std::tan(pi / 2 * edges.back());
    width_ = high - low;
    centre_squared_ = low * high;
  }

  /// Adds the images of `s` and of its conjugate. `paired` says whether that is another root.
  void add(Root s, bool paired, Roots& roots) const {
    if (inverted_) s = is_at_infinity(s) ? Root(0) : Real{1} / s;
    const auto push = [&](Root z) { roots.emplace_back(z.real(), std::abs(z.imag())); };
    if (is_at_infinity(s)) {
      roots.insert(roots.end(), paired ? 2 : 1, -1);
      if (two_edges_) roots.insert(roots.end(), paired ? 2 : 1, 1);
    } else if (!two_edges_) {
      const Root z = bilinear(s * width_);
      push(z);
      if (paired && is_real(z)) push(z);
    } else {
      const auto [first, second] = band_images(s);
      push(first);
      if (paired || is_real(first)) push(second);
    }
  }

  /// Where the filter has the gain that the prototype has at 0.
  Root reference() const {
    if (inverted_) return two_edges_ ? 1 : -1;
    return bilinear(Root(0, std::sqrt(centre_squared_)));
  }

 private:
  static Root bilinear(Root s) { return (Real{1} + s) / (Real{1} - s); }

  std::array<Root, 2> band_images(Root s) const {
    const Root half = s * (width_ / 2);
    const Root offset = std::sqrt(half * half - centre_squared_);
    // The smaller root would cancel, so it comes from the product of the two.
    const Root larger = norm(half + offset) > norm(half - offset) ? half + offset : half - offset;
    return {bilinear(larger), bilinear(centre_squared_ / larger)};
  }

  bool inverted_;
  bool two_edges_;
  Real width_ = 0;
  Real centre_squared_ = 0;
};

/// log2 of the polynomial's magnitude at `z`, on the unit circle.
Real log2_magnitude(const Roots& roots, Root z) {
  Real sum = 0;
  for (const Root root : roots) {
    sum += std::log2(abs(z - root) * (is_real(root) ? 1 : abs(z - conj(root))));
  }
  return sum;
}

/// Rounding must not have put a pole on the unit circle.
void check_stable(const Array& sos, const IirOptions& options) {
  const auto* row = static_cast<const double*>(sos.data());
  for (const double* end = row + sos.size(); row != end; row += 6) {
    if (std::isfinite(row[0]) && std::abs(row[5]) < 1 && std::abs(row[4]) < 1 + row[5]) continue;
    fail(ErrorKind::value,
         "order {} with the cutoff [{}] at the sample rate {} is unstable in float64; widen the "
         "band, or lower the order or the decibels",
         options.order, fmt::join(options.cutoff, ", "), options.fs);
  }
}

Array design_iir(const Prototype& prototype, const IirOptions& options) {
  const BandMap map(options);
  Roots zeros;
  Roots poles;
  for (int step = options.order - 1; step >= 0; step -= 2) {
    const Real angle = pi * step / (2 * options.order);
    const bool paired = step != 0;
    map.add(prototype.pole(angle, prototype.spread), paired, poles);
    map.add(paired && prototype.zero != nullptr ? prototype.zero(angle) : infinity, paired, zeros);
  }
  const Gain gain = {std::log2(prototype.gain_at_zero) + log2_magnitude(poles, map.reference()) -
                     log2_magnitude(zeros, map.reference())};
  Array sos = to_sections(std::move(zeros), std::move(poles), gain);
  check_stable(sos, options);
  return sos;
}

}  // namespace
}  // namespace design

using namespace design;

Band parse_band(std::string_view name) { return parse_name<Band>("btype", name, band_names); }

Array butter(const IirOptions& options) {
  return named("butter", [&] {
    return design_iir({.pole = [](Real angle, Real) { return -std::polar(Real{1}, angle); }},
                      options);
  });
}

Array cheby1(double rp, const IirOptions& options) {
  return named("cheby1", [&] {
    const Real epsilon = ripple_factor("rp", rp);
    return design_iir({.pole = on_ellipse,
                       .spread = std::asinh(1 / epsilon) / std::max(options.order, 1),
                       .gain_at_zero = options.order % 2 == 0 ? 1 / std::hypot(1, epsilon) : 1},
                      options);
  });
}

Array cheby2(double rs, const IirOptions& options) {
  return named("cheby2", [&] {
    return design_iir(
        {.pole = [](Real angle, Real spread) { return Real{1} / on_ellipse(angle, spread); },
         .zero = [](Real angle) { return Root(0, 1 / std::sin(angle)); },
         .spread = std::asinh(ripple_factor("rs", rs)) / std::max(options.order, 1)},
        options);
  });
}

Polynomials iirnotch(double w0, double quality, double fs) {
  return named("iirnotch", [&] {
    const double centre = normalized_edges("w0", {&w0, 1}, fs)[0];
    check_positive("the quality", quality);
    if (centre >= quality) {
      fail(ErrorKind::value,
           "the quality is {}; it must be above {}, or the notch is wider than the spectrum",
           quality, centre);
    }
    // Half the sum of the signal and its image through an all-pass filter.
    const Real half_width = std::tan(pi / 2 * centre / quality);
    const auto gain = static_cast<double>(1 / (1 + half_width));
    const auto middle = static_cast<double>(-2 * std::cos(pi * centre) * gain);
    const auto array_of = [](std::array<double, 3> values) {
      return copy_to(View(values.data(), {3}), Device::cpu());
    };
    return Polynomials{array_of({gain, middle, gain}), array_of({1, middle, 2 * gain - 1})};
  });
}

}  // namespace abreast::signal
