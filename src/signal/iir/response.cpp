#include "signal/iir/response.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

namespace abreast::signal {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// The one with the larger magnitude.
std::complex<double> outer_pole(const double* section) {
  const double middle = -section[4] / 2;
  const std::complex<double> spread =
      std::sqrt(std::complex(std::fma(middle, middle, -section[5])));
  return middle + (middle < 0 ? -spread : spread);
}

}  // namespace

std::vector<std::complex<double>> probe_points(std::span<const double> sos) {
  constexpr int even_points = 8;
  constexpr double radius = 1 - 0x1p-22;
  std::vector<std::complex<double>> points;
  points.reserve(even_points + 1 + sos.size() / sos_row);
  for (int i = 0; i <= even_points; ++i) {
    points.push_back(std::polar(radius, std::numbers::pi * i / even_points));
  }
  for (std::size_t row = 0; row < sos.size(); row += sos_row) {
    const std::complex<double> pole = outer_pole(&sos[row]);
    // A real pole is seen at its corner frequency.
    const double corner = std::max(1 - std::abs(pole), 0.0);
    points.push_back(std::polar(radius, std::arg(pole) + (pole.imag() == 0 ? corner : 0)));
  }
  return points;
}

double pole_radius(std::span<const double> sos) {
  double radius = 0;
  for (std::size_t row = 0; row < sos.size(); row += sos_row) {
    radius = std::max(radius, std::abs(outer_pole(&sos[row])));
  }
  return radius;
}

Gains::Gains(std::span<const double> sos) : sections_(static_cast<int>(sos.size() / sos_row)) {
  const std::vector<std::complex<double>> points = probe_points(sos);
  points_ = static_cast<int>(points.size());
  running_.reserve((sections_ + 1) * points.size());
  running_.resize(points_);
  for (std::size_t row = 0; row < sos.size(); row += sos_row) {
    for (const std::complex<double> point : points) {
      const double power = std::norm(evaluate(sos.subspan(row, 3), point)) /
                           std::norm(evaluate(sos.subspan(row + 3, 3), point));
      running_.push_back(running_[running_.size() - points_] +
                         std::log2(std::clamp(power, 1e-300, 1e300)) / 2);
    }
  }
}

double Gains::peak(int begin, int end) const {
  double highest = -infinity;
  for (int point = 0; point < points_; ++point) {
    highest = std::max(highest, between(begin, end, point));
  }
  return highest;
}

double Gains::error_growth() const {
  double worst = peak(0, sections_);
  for (int cut = 1; cut < sections_; ++cut) {
    worst = std::max(worst, peak(0, cut) + peak(cut, sections_));
  }
  return worst - peak(0, sections_);
}

std::vector<int> Gains::steady_order() const {
  std::vector<int> order(sections_);
  std::iota(order.begin(), order.end(), 0);
  std::vector<double> so_far(points_);
  const auto growth_after = [&](int section) {
    double before = -infinity;
    double after = -infinity;
    for (int point = 0; point < points_; ++point) {
      const double gain = so_far[point] + between(section, section + 1, point);
      before = std::max(before, gain);
      after = std::max(after, between(0, sections_, point) - gain);
    }
    return before + after;
  };
  for (auto next = order.begin(); next != order.end(); ++next) {
    std::iter_swap(next, std::ranges::min_element(next, order.end(), {}, growth_after));
    for (int point = 0; point < points_; ++point) so_far[point] += between(*next, *next + 1, point);
  }
  return order;
}

void steady(std::span<double> sos) {
  constexpr std::size_t most_sections = 128;
  constexpr double harmless_growth = 4;
  if (sos.size() <= std::size_t{2} * sos_row || sos.size() > most_sections * sos_row) return;
  const Gains gains(sos);
  if (gains.error_growth() <= harmless_growth) return;
  std::vector<double> reordered;
  for (const int index : gains.steady_order()) {
    const auto row = sos.subspan(std::size_t{sos_row} * index, sos_row);
    reordered.insert(reordered.end(), row.begin(), row.end());
  }
  if (Gains(reordered).error_growth() < gains.error_growth())
    std::ranges::copy(reordered, sos.begin());
}

}  // namespace abreast::signal
