#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "signal/design/roots.hpp"

namespace abreast::signal::design {
namespace {

/// Beyond this a gain would push a section's coefficients, or the signal, out of double's range.
constexpr Real max_log2_gain = 900;

using Quadratic = std::array<Real, 3>;

std::size_t degree_of(const Roots& roots) {
  return 2 * roots.size() - std::ranges::count_if(roots, is_real);
}

/// Adds roots at 0, which change nothing, and sorts so that ties are broken as in SciPy.
void pad_and_sort(Roots& roots, std::size_t degree) {
  roots.resize(roots.size() + degree - degree_of(roots));
  std::ranges::sort(roots, {},
                    [](Root root) { return std::tuple(is_real(root), root.real(), root.imag()); });
}

/// Removes the root of least `cost`, and its conjugate or the next real one. Real roots come in
/// even numbers, so there is one.
std::pair<Root, Root> take_pair(Roots& roots, const auto& cost) {
  const auto take = [&](bool only_real) {
    const auto best = std::ranges::min_element(
        roots, {}, [&](Root root) { return std::pair(only_real && !is_real(root), cost(root)); });
    const Root root = *best;
    roots.erase(best);
    return root;
  };
  const Root first = take(false);
  return {first, is_real(first) ? take(true) : std::conj(first)};
}

Quadratic expand(const std::pair<Root, Root>& roots) {
  const auto factor = [](Root root) {
    return is_at_infinity(root) ? std::array<Root, 2>{0, 1} : std::array<Root, 2>{1, -root};
  };
  const auto p = factor(roots.first);
  const auto q = factor(roots.second);
  return {(p[0] * q[0]).real(), (p[0] * q[1] + p[1] * q[0]).real(), (p[1] * q[1]).real()};
}

}  // namespace

Array to_sections(Roots zeros, Roots poles, Gain gain) {
  const auto sections = static_cast<std::int64_t>(
      (std::max({degree_of(zeros), degree_of(poles), std::size_t{1}}) + 1) / 2);
  pad_and_sort(zeros, 2 * sections);
  pad_and_sort(poles, 2 * sections);
  const std::int64_t sharing = std::abs(gain.log2) > max_log2_gain ? sections : 1;

  Array sos = Array::empty({sections, 6}, DType::float64);
  for (std::int64_t section = sections - 1; section >= 0; --section) {
    // Costs are compared in double, where those that differ only by rounding mostly tie.
    const auto two_poles =
        take_pair(poles, [](Root pole) { return std::abs(1 - static_cast<double>(abs(pole))); });
    const auto two_zeros = take_pair(
        zeros, [&](Root zero) { return static_cast<double>(abs(zero - two_poles.first)); });
    Real scale = section < sharing ? std::exp2(gain.log2 / sharing) : 1;
    if (section == 0 && gain.negative) scale = -scale;

    // Adding 0 turns -0 into 0.
    double* row = static_cast<double*>(sos.data()) + 6 * section;
    for (const Real b : expand(two_zeros)) *row++ = static_cast<double>(b * scale) + 0;
    for (const Real a : expand(two_poles)) *row++ = static_cast<double>(a) + 0;
  }
  return sos;
}

}  // namespace abreast::signal::design
