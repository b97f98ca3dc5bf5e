#include <cmath>
#include <numbers>

#include "abreast/signal/design.hpp"
#include "signal/design/edges.hpp"

namespace abreast::signal {
namespace {

constexpr double pi = std::numbers::pi;

/// Kaiser's empirical rule, for a transition of this fraction of the Nyquist frequency.
Window kaiser_window(int taps, double width) {
  const double decibels = 2.285 * (taps - 1) * pi * width + 7.95;
  const double excess = std::max(decibels - 21, 0.0);
  return {Window::Kind::kaiser, decibels > 50 ? 0.1102 * (decibels - 8.7)
                                              : 0.5842 * std::pow(excess, 0.4) + 0.07886 * excess};
}

/// The response of an ideal low-pass, `time` samples after an impulse.
double ideal_low_pass(double edge, double time) {
  return time == 0 ? edge : std::sin(pi * edge * time) / (pi * time);
}

/// The lower and upper edge of each pass band in turn.
std::vector<double> pass_bands(const FirwinOptions& options) {
  if (options.cutoff.empty()) fail(ErrorKind::value, "the cutoff is empty; it needs an edge");
  std::vector<double> edges = design::normalized_edges("the cutoff", options.cutoff, options.fs);
  if (options.pass_zero) edges.insert(edges.begin(), 0);
  if (edges.size() % 2 == 0) return edges;
  if (options.numtaps % 2 == 0) {
    fail(ErrorKind::value, "numtaps is {}; it must be odd to pass {}, half the sample rate",
         options.numtaps, options.fs / 2);
  }
  edges.push_back(1);
  return edges;
}

Array windowed_sinc(const FirwinOptions& options) {
  const int count = options.numtaps;
  if (count < 1) fail(ErrorKind::value, "numtaps is {}; it must be at least 1", count);
  const std::vector<double> edges = pass_bands(options);
  Window window = options.window;
  if (options.width) {
    design::check_positive("width", *options.width);
    window = kaiser_window(count, *options.width / (options.fs / 2));
  }
  const double unit_gain_at = edges[0] == 0 ? 0 : edges[1] == 1 ? 1 : (edges[0] + edges[1]) / 2;

  Array result = Array::empty({count}, DType::float64);
  const std::span taps(static_cast<double*>(result.data()), count);
  const double middle = (count - 1) / 2.0;
  long double gain = 0;
  for (int i = count / 2; i < count; ++i) {
    const double time = i - middle;
    double tap = 0;
    for (std::size_t band = 0; band < edges.size(); band += 2) {
      tap += ideal_low_pass(edges[band + 1], time) - ideal_low_pass(edges[band], time);
    }
    if (count > 1) tap *= window.at(time / middle);
    taps[i] = taps[count - 1 - i] = tap;
    gain += (time == 0 ? 1 : 2) * tap * std::cos(pi * unit_gain_at * time);
  }
  if (!options.scale) return result;
  if (gain == 0) {
    fail(ErrorKind::value, "numtaps is {}; a {} window needs more to pass anything", count,
         name(window.kind));
  }
  for (double& tap : taps) tap /= static_cast<double>(gain);
  return result;
}

}  // namespace

Array firwin(const FirwinOptions& options) {
  return named("firwin", [&] { return windowed_sinc(options); });
}

}  // namespace abreast::signal
