// Filter design, as in SciPy. Every result is on the host, and float64 unless it comes from complex
// coefficients.
//
// Frequencies are in the units of `fs`, the sample rate. Its default of 2 makes them fractions of
// the Nyquist frequency.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "abreast/core.hpp"
#include "abreast/signal/window.hpp"

namespace abreast::signal {

enum class Band { lowpass, highpass, bandpass, bandstop };

Band parse_band(std::string_view name);

/// The numerator and denominator of a transfer function, in powers of 1/z.
struct Polynomials {
  Array b;
  Array a;
};

struct IirOptions {
  int order = 0;               ///< Doubled for a band-pass or band-stop.
  std::vector<double> cutoff;  ///< One edge, or the two of a band.
  Band btype = Band::lowpass;
  double fs = 2;
};

// Each gives second-order sections, of shape (sections, 6).
Array butter(const IirOptions& options);
/// With `rp` decibels of ripple in the pass band.
Array cheby1(double rp, const IirOptions& options);
/// With at least `rs` decibels of attenuation from the cutoff on.
Array cheby2(double rs, const IirOptions& options);

/// A second-order notch at `w0`, whose width at -3 dB is `w0 / quality`.
Polynomials iirnotch(double w0, double quality, double fs = 2);

struct FirwinOptions {
  int numtaps = 0;
  std::vector<double> cutoff;   ///< The edges of the bands, rising.
  std::optional<double> width;  ///< Of the transitions. It chooses a Kaiser window.
  Window window = {};
  bool pass_zero = true;  ///< Whether the first band, from 0, passes.
  bool scale = true;      ///< Makes the gain 1 in the middle of the first pass band.
  double fs = 2;
};

/// The taps of a windowed sinc.
Array firwin(const FirwinOptions& options);

/// Factors real polynomials into sections.
Array tf2sos(const View& b, const View& a);
Polynomials sos2tf(const View& sos);

/// The same real sections, in an order that keeps their rounding errors low. Calls without a state
/// do this themselves; a state belongs to the order that it was made with.
Array reorder_sections(const View& sos);

// The state after a long run of ones: (sections, 2), and one less than the longer polynomial.
Array sosfilt_zi(const View& sos);
Array lfilter_zi(const View& b, const View& a);

}  // namespace abreast::signal
