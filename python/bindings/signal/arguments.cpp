#include "bindings/signal/arguments.hpp"

#include <cmath>
#include <utility>

#include "bindings/operation.hpp"

namespace abreast::python {

Parameter signal_parameter(std::string_view name) {
  return {name, "abreast.typing.Signal[abreast.typing.SignalT]"};
}

Parameter numbers_parameter(std::string_view name) { return {name, "abreast.typing.Numbers"}; }

Parameter axis_parameter(std::string_view default_text) {
  return {"axis", "abreast.typing.Integer", default_text};
}

Signature signal_signature(const char* name, std::vector<Parameter> parameters) {
  parameters.push_back({"out", std::string(like_signal) + " | None", "None", true});
  parameters.push_back(device_parameter());
  parameters.push_back(stream_parameter());
  return {name, std::move(parameters), like_signal};
}

std::string signal_doc(std::string_view doc) { return std::string(doc) + execution_doc; }

View borrow_samples(Call& call, const Argument& argument, int least_rank) {
  const View view = call.borrow({argument, Access::samples, "a type of numbers"});
  if (view.rank() >= least_rank) return view;
  Shape shape;
  Strides strides;
  for (int axis = view.rank() - least_rank; axis < view.rank(); ++axis) {
    shape.push_back(axis < 0 ? 1 : view.shape()[axis]);
    strides.push_back(axis < 0 ? view.bytes() : view.strides()[axis]);
  }
  return {view.data(), view.dtype(), shape, strides, view.device()};
}

std::optional<View> borrow_optional(Call& call, const Argument& argument) {
  if (!argument.given()) return std::nullopt;
  return borrow_samples(call, argument);
}

nb::object numpy_copy(const View& view) { return to_numpy(copy_to(view, Device::cpu())); }

std::int64_t to_whole(const Argument& argument) {
  constexpr std::string_view allowed = "a whole number";
  if (PyLong_Check(argument.value.ptr())) return argument.to_int64(allowed);
  const double number = argument.to_double(allowed);
  if (number != std::floor(number)) argument.refuse(ErrorKind::value, allowed);
  if (std::abs(number) > 0x1p53) argument.refuse(ErrorKind::value, "nearer to 0");
  return static_cast<std::int64_t>(number);
}

signal::Window to_window(const Argument& argument) {
  constexpr std::string_view allowed = "a name, a pair such as ('kaiser', 5.0), or Kaiser's beta";
  nb::object name = nb::borrow(argument.value);
  std::optional<double> parameter;
  if (nb::isinstance<nb::tuple>(argument.value)) {
    const std::size_t count = nb::len(argument.value);
    if (count == 0 || count > 2) argument.refuse(ErrorKind::value, allowed);
    name = argument.value[0];
    if (!nb::isinstance<nb::str>(name)) argument.refuse(ErrorKind::type, allowed);
    if (count == 2) parameter = argument.with(argument.value[1]).to_double(allowed);
  } else if (!nb::isinstance<nb::str>(name)) {
    parameter = argument.to_double(allowed);
    name = nb::str("kaiser");
  }
  return argument.with(name).parse(
      [&](std::string_view text) { return signal::parse_window(text, parameter); });
}

SignalCall::SignalCall(const Arguments& arguments, const Argument& signal)
    : Call(arguments["stream"]),
      out_(arguments["out"]),
      device_(arguments["device"].device_or_auto()),
      signal_(borrow_samples(*this, signal)) {}

nb::object SignalCall::compute(FunctionRef<Array(const Execution&)> work) {
  Array result;
  run({.out = borrow_outputs(out_, 1), .device = device_},
      [&](const Execution& execution) { result = work(execution); });
  return out_.given() ? nb::borrow(out_.value) : wrap(result);
}

}  // namespace abreast::python
