// Between polynomials and sections, and the steady state of each.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "abreast/signal/design.hpp"
#include "abreast/signal/filter.hpp"
#include "core/fail.hpp"
#include "signal/coefficients.hpp"
#include "signal/design/roots.hpp"

namespace abreast::signal {

using namespace design;

namespace {

using Numbers = std::vector<std::complex<Real>>;
using Polynomial = std::span<const std::complex<Real>>;

Numbers numbers_of(const Coefficients& coefficients) {
  const std::vector<double>& values = coefficients.values;
  Numbers numbers;
  for (std::size_t i = 0; i < values.size(); i += coefficients.parts()) {
    numbers.emplace_back(values[i], coefficients.is_complex ? values[i + 1] : 0);
  }
  return numbers;
}

Array to_array(const Numbers& numbers, const Shape& shape, bool is_complex) {
  Array array = Array::empty(shape, is_complex ? DType::complex128 : DType::float64);
  auto* part = static_cast<double*>(array.data());
  for (const std::complex<Real> number : numbers) {
    *part++ = static_cast<double>(number.real());
    if (is_complex) *part++ = static_cast<double>(number.imag());
  }
  return array;
}

Coefficients read_polynomial(std::string_view argument, const View& view) {
  if (view.rank() > 1 || view.size() == 0) {
    fail(ErrorKind::value, "{} has shape {}; it must have one axis, and not be empty", argument,
         view.shape().str());
  }
  return Coefficients::read(argument, view);
}

Coefficients read_sections(const View& sos) {
  if (sos.rank() != 2 || sos.shape()[1] != 6 || sos.shape()[0] < 1 ||
      sos.shape()[0] > max_sections) {
    fail(ErrorKind::value, "sos has shape {}; allowed is (sections, 6), with 1 to {} sections",
         sos.shape().str(), max_sections);
  }
  return Coefficients::read("sos", sos);
}

void check_causal(std::complex<Real> first_of_a) {
  if (first_of_a == Real{0}) fail(ErrorKind::value, "a[0] is 0; it must not be");
}

std::vector<double> read_factorable(std::string_view argument, const View& view) {
  if (is_complex(view.dtype())) {
    fail(ErrorKind::type, "{} is {}; it must be real", argument, name(view.dtype()));
  }
  if (view.size() > max_order + 1) {
    fail(ErrorKind::value, "{} has {} coefficients; allowed are at most {}", argument, view.size(),
         max_order + 1);
  }
  return read_polynomial(argument, view).values;
}

Numbers product(Polynomial p, Polynomial q) {
  Numbers result(p.size() + q.size() - 1);
  for (std::size_t i = 0; i < p.size(); ++i) {
    for (std::size_t j = 0; j < q.size(); ++j) result[i + j] += p[i] * q[j];
  }
  return result;
}

/// Appends the state that a constant `input` leads to, and returns the output.
std::complex<Real> settle(Polynomial b, Polynomial a, std::complex<Real> input, Numbers& states) {
  check_causal(a[0]);
  const auto sum = [](Polynomial p) { return std::accumulate(p.begin(), p.end(), Root(0)); };
  if (sum(a) == Real{0}) {
    fail(ErrorKind::value, "the denominator sums to 0, so the filter has no steady state");
  }
  const std::complex<Real> output = input * sum(b) / sum(a);
  const std::size_t order = std::max(b.size(), a.size()) - 1;
  states.resize(states.size() + order);
  std::complex<Real> state = 0;
  auto target = states.end();
  for (std::size_t i = order; i > 0; --i) {
    if (i < b.size()) state += b[i] * input;
    if (i < a.size()) state -= a[i] * output;
    *--target = state / a[0];
  }
  return output;
}

}  // namespace

Array tf2sos(const View& b, const View& a) {
  return named("tf2sos", [&] {
    const std::vector<double> numerator = read_factorable("b", b);
    const std::vector<double> denominator = read_factorable("a", a);
    check_causal(denominator[0]);
    const auto leading = std::ranges::find_if(numerator, [](double value) { return value != 0; });
    const Real gain = leading == numerator.end() ? 0 : Real{*leading} / denominator[0];
    return to_sections(gain == 0 ? Roots() : find_roots(numerator), find_roots(denominator),
                       {std::log2(std::abs(gain)), gain < 0});
  });
}

Polynomials sos2tf(const View& sos) {
  return named("sos2tf", [&] {
    const Coefficients sections = read_sections(sos);
    const Numbers numbers = numbers_of(sections);
    Numbers b = {1};
    Numbers a = {1};
    for (std::size_t first = 0; first < numbers.size(); first += 6) {
      b = product(b, {&numbers[first], 3});
      a = product(a, {&numbers[first + 3], 3});
    }
    return Polynomials{to_array(b, {std::ssize(b)}, sections.is_complex),
                       to_array(a, {std::ssize(a)}, sections.is_complex)};
  });
}

Array sosfilt_zi(const View& sos) {
  return named("sosfilt_zi", [&] {
    const Coefficients sections = read_sections(sos);
    const Numbers numbers = numbers_of(sections);
    Numbers states;
    std::complex<Real> level = 1;
    for (std::size_t first = 0; first < numbers.size(); first += 6) {
      level = named(fmt::format("section {}", first / 6), [&] {
        return settle({&numbers[first], 3}, {&numbers[first + 3], 3}, level, states);
      });
    }
    return to_array(states, {sos.shape()[0], 2}, sections.is_complex);
  });
}

Array lfilter_zi(const View& b, const View& a) {
  return named("lfilter_zi", [&] {
    const Coefficients numerator = read_polynomial("b", b);
    const Coefficients denominator = read_polynomial("a", a);
    Numbers states;
    settle(numbers_of(numerator), numbers_of(denominator), 1, states);
    return to_array(states, {std::ssize(states)}, numerator.is_complex || denominator.is_complex);
  });
}

}  // namespace abreast::signal
