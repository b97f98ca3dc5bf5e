#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <limits>

#include "core/fail.hpp"
#include "signal/design/roots.hpp"

namespace abreast::signal::design {
namespace {

/// The time grows with the cube of the degree, and double is several times faster.
constexpr std::size_t max_degree_in_long_double = 256;

/// The entries of a companion matrix that are not zero.
struct Companion {
  std::vector<Real> top;    ///< The first row.
  std::vector<Real> below;  ///< Entry (i + 1, i), and a last one that stays zero.
};

Companion companion_of(std::span<const double> coefficients) {
  Companion matrix;
  for (const Real coefficient : coefficients.subspan(1)) {
    matrix.top.push_back(-coefficient / coefficients[0]);
    matrix.below.push_back(1);
  }
  matrix.below.back() = 0;
  return matrix;
}

/// Scales rows and columns by powers of two until each row is about as large as its column. This
/// keeps the eigenvalues, and shrinks the norm that their error is proportional to.
void balance(Companion& matrix) {
  auto& [top, below] = matrix;
  for (bool changed = top.size() > 1; changed;) {
    changed = false;
    for (std::size_t i = 0; i < top.size(); ++i) {
      const std::span row = i == 0 ? std::span(top).subspan(1) : std::span(below).subspan(i - 1, 1);
      Real row_size = 0;
      for (const Real entry : row) row_size += std::abs(entry);
      const Real column_size = below[i] + (i == 0 ? 0 : std::abs(top[i]));
      const Real factor = std::ldexp(Real{1}, (std::ilogb(row_size) - std::ilogb(column_size)) / 2);
      if (column_size * factor + row_size / factor >= 0.95 * (column_size + row_size)) continue;
      for (Real& entry : row) entry /= factor;
      below[i] *= factor;
      if (i != 0) top[i] *= factor;
      changed = true;
    }
  }
}

template <class T>
void add_eigenvalues(const Companion& companion, Roots& roots) {
  using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;
  const auto size = static_cast<Eigen::Index>(companion.top.size());
  Matrix matrix = Matrix::Zero(size, size);
  for (Eigen::Index i = 0; i < size; ++i) {
    matrix(0, i) = static_cast<T>(companion.top[i]);
    if (i + 1 < size) matrix(i + 1, i) = static_cast<T>(companion.below[i]);
  }
  const Eigen::EigenSolver<Matrix> solver(matrix, false);
  if (solver.info() != Eigen::Success) {
    fail(ErrorKind::value, "the roots of a polynomial of order {} did not converge", size);
  }
  for (const std::complex<T>& root : solver.eigenvalues()) {
    if (root.imag() >= 0) roots.emplace_back(root);
  }
}

}  // namespace

Roots find_roots(std::span<const double> coefficients) {
  Roots roots;
  for (; coefficients.front() == 0; coefficients = coefficients.subspan(1)) {
    roots.emplace_back(infinity);
  }
  for (; coefficients.back() == 0; coefficients = coefficients.first(coefficients.size() - 1)) {
    roots.emplace_back(0);
  }
  const std::size_t degree = coefficients.size() - 1;
  if (degree == 0) return roots;
  Companion companion = companion_of(coefficients);
  balance(companion);
  degree <= max_degree_in_long_double ? add_eigenvalues<Real>(companion, roots)
                                      : add_eigenvalues<double>(companion, roots);
  return roots;
}

}  // namespace abreast::signal::design
