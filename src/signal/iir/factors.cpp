#include "signal/iir/factors.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <limits>

#include "abreast/signal/design.hpp"
#include "signal/iir/response.hpp"

namespace abreast::signal {
namespace {

using Wide = long double;
using Matrix = Eigen::Matrix<Wide, Eigen::Dynamic, Eigen::Dynamic>;

std::vector<double> sections_of(std::span<const double> filter, int sections) {
  const Index size = std::ssize(filter) / 2;
  const Array found = tf2sos(View(filter.data(), {size}), View(&filter[size], {size}));
  const std::span rows(static_cast<const double*>(found.data()), found.size());
  std::vector<double> sos(rows.begin(), rows.end());
  steady(sos);
  while (std::ssize(sos) < Index{sections} * sos_row) sos.insert(sos.end(), {1, 0, 0, 1, 0, 0});
  return sos;
}

bool agree(std::span<const double> filter, std::span<const double> sos, double tolerance) {
  const auto response = [](std::span<const double> section, std::complex<Wide> point) {
    const std::size_t size = section.size() / 2;
    return evaluate(section.first(size), point) / evaluate(section.last(size), point);
  };
  Wide peak = 0;
  Wide total_error = 0;
  for (const std::complex<Wide> point : probe_points(sos)) {
    std::complex<Wide> product = 1;
    for (std::size_t row = 0; row < sos.size(); row += sos_row) {
      product *= response(sos.subspan(row, sos_row), point);
    }
    peak = std::max(peak, std::abs(product));
    total_error += std::abs(product - response(filter, point));
  }
  return total_error <= tolerance * peak;
}

/// Delays are the numerator of a filter's response to silence. Those of one section reach the
/// common denominator through the later numerators and the earlier denominators.
Matrix whole_from_sections(std::span<const double> sos) {
  const auto size = static_cast<Index>(sos.size() / sos_row * 2);
  Matrix matrix = Matrix::Zero(size, size);
  for (Index delay = 0; delay < size; ++delay) {
    auto column = matrix.col(delay);
    column[delay % 2] = 1;
    for (Index other = 0; other < size / 2; ++other) {
      if (other == delay / 2) continue;
      const double* const factor = &sos[other * sos_row + (other < delay / 2 ? 3 : 0)];
      for (Index row = size - 1; row >= 0; --row) {
        column[row] *= factor[0];
        for (Index k = 1; k <= std::min<Index>(row, 2); ++k)
          column[row] += factor[k] * column[row - k];
      }
    }
  }
  return matrix;
}

/// False if the direct form has states that the sections cannot hold well.
bool append_state_maps(std::span<const double> sos, int order, double tolerance, Factors& factors) {
  const Matrix whole = whole_from_sections(sos);
  const Matrix scales = whole.cwiseAbs().colwise().maxCoeff().cwiseInverse().asDiagonal();
  const Matrix wanted = Matrix::Identity(whole.rows(), order);
  const Matrix sections =
      scales.lazyProduct(Matrix(whole.lazyProduct(scales)).fullPivLu().solve(wanted));
  const Wide error = (whole.lazyProduct(sections) - wanted).cwiseAbs().sum() +
                     whole.cwiseAbs().lazyProduct(sections.cwiseAbs()).maxCoeff() *
                         std::numeric_limits<double>::epsilon();
  for (const Wide value : sections.reshaped<Eigen::RowMajor>())
    factors.to_sections.push_back(static_cast<double>(value));
  for (const Wide value : whole.topRows(order).reshaped<Eigen::RowMajor>()) {
    factors.from_sections.push_back(static_cast<double>(value));
  }
  return error <= tolerance;
}

}  // namespace

std::optional<Factors> factor(const Cascade& whole, double tolerance) {
  Factors factors;
  factors.cascade.sections = ceil_div(whole.order, 2);
  factors.cascade.filters = whole.filters;
  bool maps_states = true;
  for (Index index = 0; index < whole.filters; ++index) {
    const std::vector<double> sos = sections_of(whole.filter(index), factors.cascade.sections);
    if (!agree(whole.filter(index), sos, tolerance)) return std::nullopt;
    factors.cascade.values.insert(factors.cascade.values.end(), sos.begin(), sos.end());
    maps_states = maps_states && append_state_maps(sos, whole.order, tolerance, factors);
  }
  if (!maps_states) factors.to_sections = factors.from_sections = {};
  return factors;
}

}  // namespace abreast::signal
