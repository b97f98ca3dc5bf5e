#include "abreast/signal/window.hpp"

#include <array>
#include <cmath>
#include <numbers>

#include "core/names.hpp"

namespace abreast::signal {
namespace {

constexpr std::string_view names[] = {"boxcar",         "hann",    "hamming", "blackman",
                                      "blackmanharris", "nuttall", "flattop", "kaiser"};

/// The weights of cos(k pi position), for each kind before Kaiser's.
constexpr std::array<double, 5> cosine_weights[] = {
    {1},
    {0.5, 0.5},
    {0.54, 0.46},
    {0.42, 0.5, 0.08},
    {0.35875, 0.48829, 0.14128, 0.01168},
    {0.3635819, 0.4891775, 0.1365995, 0.0106411},
    {0.21557895, 0.41663158, 0.277263158, 0.083578947, 0.006947368}};

/// Beyond this the Bessel function overflows.
constexpr double max_beta = 700;

/// I0(x) from x^2, which may be negative.
double bessel_of_square(double square) {
  double sum = 1;
  double term = 1;
  for (int k = 1; std::abs(term) > 1e-17 * std::abs(sum); ++k) {
    term *= square / (4.0 * k * k);
    sum += term;
  }
  return sum;
}

void check_beta(double beta) {
  if (std::abs(beta) <= max_beta) return;
  fail(ErrorKind::value, "the window's beta is {}; allowed are 0 to {}", beta, max_beta);
}

}  // namespace

double Window::at(double position) const {
  if (kind == Kind::kaiser) {
    check_beta(beta);
    return bessel_of_square(beta * beta * (1 - position * position)) /
           bessel_of_square(beta * beta);
  }
  const auto& weights = cosine_weights[static_cast<int>(kind)];
  double sum = weights[0];
  for (std::size_t k = 1; k < weights.size() && weights[k] != 0; ++k) {
    sum += weights[k] * std::cos(static_cast<double>(k) * std::numbers::pi * position);
  }
  return sum;
}

Window parse_window(std::string_view name, std::optional<double> parameter) {
  const auto kind = parse_name<Window::Kind>("window", name, names);
  if (parameter.has_value() != (kind == Window::Kind::kaiser)) {
    fail(ErrorKind::value, "window is '{}', which {}", name,
         parameter ? "takes no parameter" : "needs its beta");
  }
  check_beta(parameter.value_or(0));
  return {kind, parameter.value_or(0)};
}

std::string_view name(Window::Kind kind) { return names[static_cast<int>(kind)]; }

}  // namespace abreast::signal
