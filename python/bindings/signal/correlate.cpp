// Convolution and correlation.
#include <fmt/format.h>

#include <algorithm>
#include <bitset>
#include <utility>

#include "bindings/signal/arguments.hpp"
#include "bindings/signal/parts.hpp"
#include "core/fail.hpp"

namespace abreast::python {
namespace {

signal::Mode to_mode(const Argument& argument) {
  return argument.given() ? argument.parse(signal::parse_mode) : signal::Mode::full;
}

template <auto operation>
nb::object slide(const Arguments& arguments) {
  SignalCall call(arguments, arguments["in1"]);
  signal::ConvolveOptions options = {.in2 = borrow_samples(call, arguments["in2"]),
                                     .mode = to_mode(arguments["mode"])};
  if (const Argument method = arguments["method"]; method.given()) {
    options.method = method.parse(signal::parse_method);
  }
  if (const Argument axis = arguments["axis"]; axis.given()) {
    options.axis = axis.to_int("an integer or None");
  }
  return call.compute(operation, options);
}

/// The one axis that is named, or nothing if all are.
std::optional<int> to_only_axis(const Argument& axes, int rank) {
  constexpr std::string_view allowed = "one axis, all of them, or None";
  if (!axes.given()) return std::nullopt;
  const nb::object items = axes.items();
  if (!items.is_valid()) return axes.to_int(allowed);
  if (nb::len(items) == 1) return axes.with(items[0]).to_int(allowed);
  std::bitset<Shape::max_rank> named;
  for (const nb::handle item : items) {
    const int axis = axes.with(item).to_int(allowed);
    if (axis < -rank || axis >= rank) axes.refuse(ErrorKind::value, allowed);
    named.set((axis + rank) % rank);
  }
  if (std::cmp_not_equal(named.count(), rank)) axes.refuse(ErrorKind::value, allowed);
  return std::nullopt;
}

nb::object convolve_along_axes(const Arguments& arguments) {
  SignalCall call(arguments, arguments["in1"]);
  const signal::ConvolveOptions options = {
      .in2 = borrow_samples(call, arguments["in2"]),
      .mode = to_mode(arguments["mode"]),
      .axis = to_only_axis(arguments["axes"], call.signal().rank())};
  try {
    return call.compute(signal::convolve, options);
  } catch (const Error& error) {
    // The library knows the operation by one name only.
    const std::string_view message = error.what();
    if (!message.starts_with("convolve:")) throw;
    fail(error.kind(), "{}{}", arguments["in1"].function, message.substr(message.find(':')));
  }
}

nb::object correlation_lags(const Arguments& arguments) {
  const auto length = [](const Argument& argument) {
    const std::int64_t value = argument.to_int64();
    if (value < 1 || value > std::int64_t{1} << 60) argument.refuse(ErrorKind::value, "1 to 2^60");
    return value;
  };
  const std::int64_t first = length(arguments["in1_len"]);
  const std::int64_t second = length(arguments["in2_len"]);
  const nb::object range = nb::module_::import_("numpy").attr("arange");
  switch (to_mode(arguments["mode"])) {
    case signal::Mode::full: return range(1 - second, first);
    case signal::Mode::same: return range(-(second / 2), first - second / 2);
    default: return range(std::min(first, second) - second, std::max(first, second) - second + 1);
  }
}

nb::object normalized_correlate(const Arguments& arguments) {
  SignalCall call(arguments, arguments["x"]);
  return call.compute(signal::normalized_correlate,
                      {.pattern = borrow_samples(call, arguments["pattern"]),
                       .axis = arguments["axis"].int_or(-1)});
}

nb::object pearson(const Arguments& arguments) {
  SignalCall call(arguments, arguments["x"]);
  return call.compute(signal::pearson, {.y = borrow_optional(call, arguments["y"]),
                                        .axis = arguments["axis"].int_or(-1)});
}

constexpr const char* operands_doc = R"(

Args:
    in1: The first signal. The result is of its kind, and has the wider of the two types.
    in2: The second, of the same rank and on any device.
    mode: "full" for wherever the two overlap, "same" for the middle of that in the shape of `in1`,
        or "valid" for where one lies wholly within the other.)";

}  // namespace

void bind_correlate(nb::module_& module) {
  const Parameter in1 = signal_parameter("in1");
  const Parameter in2 = numbers_parameter("in2");
  const Parameter mode = {"mode", "abreast.typing.ConvolutionMode", "'full'"};

  const auto def_sliding = [&](const char* name, const char* summary, auto body) {
    def_function(
        module,
        signal_signature(name, {in1,
                                in2,
                                mode,
                                {"method", "typing.Literal['auto', 'direct', 'fft']", "'auto'"},
                                {"axis", "abreast.typing.Integer | None", "None", true}}),
        signal_doc(fmt::format(R"({}{}
    method: "direct" sums, "fft" transforms, and "auto" takes the faster.
    axis: The only axis to slide along; the others broadcast, and `in2` may have just this one.)",
                               summary, operands_doc)),
        body);
  };
  def_sliding("convolve", "Convolves two arrays.", slide<signal::convolve>);
  def_sliding("correlate", "Convolves with `in2` reversed and conjugated.",
              slide<signal::correlate>);

  for (const char* name : {"fftconvolve", "oaconvolve"}) {
    def_function(
        module,
        signal_signature(
            name, {in1, in2, mode, {"axes", "abreast.typing.IntegerPerAxis | None", "None"}}),
        signal_doc(
            fmt::format(R"(`convolve` with the faster method, under another of SciPy's names.{}
    axes: One axis to slide along, or all of them.)",
                        operands_doc)),
        convolve_along_axes);
  }

  def_function(
      module,
      {"correlation_lags",
       {{"in1_len", "abreast.typing.Integer"}, {"in2_len", "abreast.typing.Integer"}, mode},
       "numpy.typing.NDArray[numpy.int64]"},
      "For each result of `correlate`, the index in `in1` on which the start of `in2` lies.",
      correlation_lags);

  def_function(
      module,
      signal_signature("normalized_correlate",
                       {signal_parameter(), numbers_parameter("pattern"), axis_parameter()}),
      signal_doc(R"(Pearson's coefficient of a pattern and each stretch of the signal that it fits.

Entry i is for the stretch that starts at i. It is 0 where the stretch is flat.

Args:
    x: The signal.
    pattern: One axis, no longer than the signal.
    axis: The axis of time.)"),
      normalized_correlate);

  def_function(module,
               signal_signature("pearson", {signal_parameter(),
                                            {"y", "abreast.typing.Numbers | None", "None"},
                                            axis_parameter()}),
               signal_doc(R"(Pearson's coefficient of every series of `x` with every one of `y`.

The result has the other axis of `x`, then that of `y`. A flat series gives NaN.

Args:
    x: Series, with two axes, or one for a single series.
    y: Others of the same length; by default `x` again.
    axis: The axis of time.)"),
               pearson);
}

}  // namespace abreast::python
