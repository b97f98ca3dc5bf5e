#include "signal/linear_filter.hpp"

#include <algorithm>
#include <complex>

#include "core/fail.hpp"
#include "signal/shapes.hpp"
#include "signal/transfer.hpp"
#include "signal/types.hpp"

namespace abreast::signal {
namespace {

std::complex<double> number_at(const Coefficients& coefficients, Index index) {
  const double* const parts = &coefficients.values[index * coefficients.parts()];
  return {parts[0], coefficients.is_complex ? parts[1] : 0};
}

Coefficients read_polynomials(std::string_view argument, const View& view, Stream stream) {
  if (view.size() == 0) {
    fail(ErrorKind::value, "{} has shape {}; it must not be empty", argument, view.shape().str());
  }
  return Coefficients::read(argument, view, stream);
}

void spread_to(std::string_view argument, Coefficients& polynomials, const Shape& batch) {
  if (polynomials.leading_shape() == batch) return;
  polynomials.values =
      spread_rows(argument, polynomials.values, polynomials.leading_shape(), batch);
  polynomials.shape = with_axis(batch, batch.size(), polynomials.length());
}

/// Appends `length` coefficients of one polynomial, over `divisor`.
void append_divided(const Coefficients& polynomials, Index row, Index length,
                    std::complex<double> divisor, bool as_complex, std::vector<double>& values) {
  for (Index i = 0; i < length; ++i) {
    const auto number =
        i < polynomials.length() ? number_at(polynomials, row * polynomials.length() + i) : 0;
    const auto quotient = as_complex ? number / divisor : number.real() / divisor.real();
    values.push_back(quotient.real());
    if (as_complex) values.push_back(quotient.imag());
  }
}

bool has_feedback(const Coefficients& a) {
  const Index row = a.length() * a.parts();
  for (auto first = a.values.begin(); first != a.values.end(); first += row) {
    if (std::any_of(first + a.parts(), first + row, [](double value) { return value != 0; }))
      return true;
  }
  return false;
}

/// The state is the part of the full convolution that lies beyond the signal's end.
void run_feed_forward(const Fir& fir, const RecursionJob& job, const Launch& launch) {
  run_fir(fir, {job.source, job.target}, launch);
  const Index length = job.source.length;
  const Index order = job.final.lines.length;
  if (job.final.exist()) {
    const Index first = std::max<Index>(length - order, 0);
    run_fir(fir, {job.source.cut(first, length), job.final.lines, length, first}, launch);
  }
  if (!job.initial.exist()) return;
  add_to(job.target.cut(0, std::min(length, order)), job.initial.lines, 1, launch);
  if (length < order)
    add_to(job.final.lines.cut(0, order - length), job.initial.lines.cut(length, order), 1, launch);
}

}  // namespace

LinearFilter LinearFilter::from_sections(const View& sos, Stream stream) {
  const Index sections = sos.rank() >= 2 ? sos.shape()[sos.rank() - 2] : 1;
  if (sos.rank() == 0 || sos.shape()[sos.rank() - 1] != 6 || sos.size() == 0 ||
      sections > max_sections) {
    fail(ErrorKind::value, "sos has shape {}; allowed is (sections, 6), with 1 to {} sections",
         sos.shape().str(), max_sections);
  }
  Coefficients read = Coefficients::read("sos", sos, stream);
  for (Index row = 0; row < sos.size() / 6; ++row) {
    const std::complex<double> a0 = number_at(read, 6 * row + 3);
    if (a0 == 1.0) continue;
    fail(ErrorKind::value, "sos[{}, 3] is {}; a section is b0, b1, b2, 1, a1, a2", row % sections,
         a0.real());
  }
  const Shape batch = read.leading_shape(2);
  return {true,
          batch,
          {static_cast<int>(sections), 2, read.is_complex, product(batch), std::move(read.values)},
          {}};
}

LinearFilter LinearFilter::from_polynomials(const View& b_view, const View& a_view, Stream stream) {
  Coefficients b = read_polynomials("b", b_view, stream);
  Coefficients a = read_polynomials("a", a_view, stream);
  const Shape batch =
      broadcast_shape(b.leading_shape(), a.leading_shape()).value_or(b.leading_shape());
  spread_to("b", b, batch);
  spread_to("a", a, batch);
  const bool recurs = has_feedback(a);
  const Index length = std::max(a.length(), b.length());
  if (length - 1 > (recurs ? max_polynomial_order : INT32_MAX)) {
    fail(ErrorKind::value,
         "b and a have {} and {} coefficients; allowed are at most {}, unless a has one",
         b.length(), a.length(), max_polynomial_order + 1);
  }
  Cascade cascade{
      1, static_cast<int>(length - 1), a.is_complex || b.is_complex, product(batch), {}};
  cascade.values.reserve(cascade.filters * cascade.section_size());
  for (Index row = 0; row < cascade.filters; ++row) {
    const std::complex<double> a0 = number_at(a, row * a.length());
    if (a0 == 0.0) fail(ErrorKind::value, "a[0] is 0; it must not be");
    append_divided(b, row, recurs ? length : b.length(), a0, cascade.is_complex, cascade.values);
    if (recurs) append_divided(a, row, length, a0, cascade.is_complex, cascade.values);
  }
  if (recurs) return {false, batch, std::move(cascade), {}};
  const TapBank taps({b.shape, cascade.is_complex, std::exchange(cascade.values, {})});
  return {false, batch, std::move(cascade), taps};
}

Recipe LinearFilter::recipe(const Shape& shape, DType dtype) const {
  const double words = static_cast<double>(product(shape)) * size_of(dtype) / sizeof(float);
  const double ns =
      taps ? taps->fir().cpu_ns_per_result() : 0.3 + 0.08 * cascade.sections * cascade.order;
  return {shape, dtype, words * ns, words * (0.003 + ns / 500), !taps};
}

const Cascade& LinearFilter::cascade_for(const Shape& channels, Cascade& spread) const {
  if (cascade.filters == 1 || batch == channels) return cascade;
  spread = {cascade.sections, cascade.order, cascade.is_complex, product(channels),
            spread_rows(has_sections ? "sos" : "b", cascade.values, batch, channels)};
  return spread;
}

Filtered LinearFilter::apply(const View& x, int axis, const std::optional<View>& zi,
                             bool keeps_state, const Execution& execution) const {
  axis = resolve_axis(axis, x.rank());
  const Shape channels = without_axis(x.shape(), axis);
  Cascade spread;
  const Cascade& own_cascade = taps ? cascade : cascade_for(channels, spread);
  const TapBank own_taps = taps ? taps->for_channels("b", channels) : TapBank();

  Shape state_shape = with_extent(x.shape(), axis, cascade.order);
  if (has_sections && (zi || keeps_state))
    state_shape = with_axis(state_shape, 0, cascade.sections);
  const int delay_axis = axis + (has_sections ? 1 : 0);
  if (zi && (zi->rank() != state_shape.size() || zi->shape()[delay_axis] != cascade.order ||
             (has_sections && zi->shape()[0] != cascade.sections) ||
             broadcast_shape(zi->shape(), state_shape) != state_shape)) {
    fail(ErrorKind::value, "zi has shape {}; a signal of shape {} needs {}", zi->shape().str(),
         x.shape().str(), state_shape.str());
  }
  const DType dtype =
      filtered_type(x.dtype(), cascade.is_complex || (zi && is_complex(zi->dtype())));
  const DType state_type = float_type(false, is_complex(dtype));
  const auto states_in = [&](const View& view) {
    return has_sections ? States::of(view, axis) : States{Lines::of(view, axis)};
  };

  const Call call(x, execution);
  Recipe plan = recipe(x.shape(), dtype);
  plan.other_input = zi ? &*zi : nullptr;
  Filtered filtered;
  filtered.y =
      call.run(plan, [&](const View& source, const MutableView& target, const Launch& launch) {
        RecursionJob job{Lines::of(source, axis), Lines::of(target, axis)};
        Array given;
        Array initial;
        if (zi) {
          given = call.bring(*zi, launch);
          initial = converted(broadcast_to(given, state_shape), state_type, launch);
          job.initial = states_in(initial);
        }
        Array final;
        if (zi || keeps_state) {
          final = Array::empty(state_shape, state_type, launch.device, launch.stream);
          job.final = states_in(final);
        }
        taps ? run_feed_forward(own_taps.fir(), job, launch)
             : run_recursion(own_cascade, job, launch);
        if (zi || keeps_state) filtered.zf = call.send_home(final, launch);
      });
  return filtered;
}

}  // namespace abreast::signal
