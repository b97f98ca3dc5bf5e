// Binds `Result name(const View&, const Options&, const Execution&)`, the form of every operation.
#pragma once

#include <functional>
#include <string>
#include <type_traits>
#include <vector>

#include "bindings/call.hpp"
#include "bindings/function.hpp"

namespace abreast::python {

/// How an option of type T comes from Python: its `annotation`, and `convert(argument, call)`.
template <class T>
struct Converter;

template <>
struct Converter<int> {
  static constexpr const char* annotation = "abreast.typing.Integer";
  static int convert(const Argument& argument, Call& /*call*/) { return argument.to_int(); }
};

template <>
struct Converter<double> {
  static constexpr const char* annotation = "abreast.typing.Real";
  static double convert(const Argument& argument, Call& /*call*/) { return argument.to_double(); }
};

template <>
struct Converter<Border> {
  static constexpr const char* annotation = "abreast.typing.Border";
  static Border convert(const Argument& argument, Call& /*call*/) {
    return argument.parse(parse_border);
  }
};

template <>
struct Converter<View> {
  static constexpr const char* annotation = "abreast.typing.ArrayLike";
  static View convert(const Argument& argument, Call& call) {
    return call.borrow({argument, Access::numbers, real_dtypes});
  }
};

/// A member of `Options` as a Python parameter.
template <class Options>
struct Option {
  /// With `default_text`, it is keyword-only. The text is for the signature: the value that is used
  /// is the one in `Options`.
  template <class T>
  Option(std::string_view name, T Options::* member, std::string_view default_text = {})
      : parameter{name, Converter<T>::annotation, default_text, !default_text.empty()},
        assign([member](Options& options, const Argument& argument, Call& call) {
          options.*member = Converter<T>::convert(argument, call);
        }) {}

  Parameter parameter;
  std::function<void(Options&, const Argument&, Call&)> assign;
};

/// The first parameter of an operation.
struct Input {
  std::string_view name;
  std::string_view allowed_dtypes;
};

/// The part of an operation that does not depend on its C++ types. After the input and the options
/// come `out`, `device` and `stream`.
Signature operation_signature(const char* name, const Input& input, std::vector<Parameter> options,
                              int results);
extern const char* const execution_doc;

/// `Result` is an `Array`, or a struct of two, which becomes a tuple.
template <class Result, class Options>
void def_operation(nb::module_& module, const char* name,
                   Result (*operation)(const View&, const Options&, const Execution&), Input input,
                   std::vector<Option<Options>> options, const std::string& doc) {
  constexpr int results = std::is_same_v<Result, Array> ? 1 : 2;
  std::vector<Parameter> parameters;
  parameters.reserve(options.size());
  for (const Option<Options>& option : options) parameters.push_back(option.parameter);

  const auto body = [=](const Arguments& arguments) -> nb::object {
    const Argument out = arguments[options.size() + 1];
    const Argument device = arguments[options.size() + 2];
    Call call(arguments[options.size() + 3]);
    const View view = call.borrow({arguments[0], Access::read, input.allowed_dtypes});
    Options values{};
    for (std::size_t i = 0; i < options.size(); ++i) {
      if (arguments[i + 1].given()) options[i].assign(values, arguments[i + 1], call);
    }

    Result result;
    call.run({.out = call.borrow_outputs(out, results), .device = device.device_or_auto()},
             [&](const Execution& execution) { result = operation(view, values, execution); });

    if (out.given()) return nb::borrow(out.value);
    if constexpr (results == 1) {
      return call.wrap(result);
    } else {
      const auto& [first, second] = result;
      return nb::make_tuple(call.wrap(first), call.wrap(second));
    }
  };
  def_function(module, operation_signature(name, input, std::move(parameters), results),
               doc + execution_doc, body);
}

}  // namespace abreast::python
