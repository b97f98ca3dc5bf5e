// The arguments that the signal functions share.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "abreast/signal.hpp"
#include "bindings/call.hpp"
#include "bindings/function.hpp"

namespace abreast::python {

/// The annotation of a result that is of the signal's kind.
inline constexpr const char* like_signal = "abreast.typing.SignalT";
inline constexpr const char* float64_array = "numpy.typing.NDArray[numpy.float64]";

Parameter signal_parameter(std::string_view name = "x");
Parameter numbers_parameter(std::string_view name);
Parameter axis_parameter(std::string_view default_text = "-1");

/// Puts `out`, `device` and `stream` after the parameters. The result is of the signal's kind.
Signature signal_signature(const char* name, std::vector<Parameter> parameters);
/// Puts what those three mean after the other arguments.
std::string signal_doc(std::string_view doc);

/// Borrows an array, a list or a number, and puts axes of length 1 first until it has `least_rank`.
View borrow_samples(Call& call, const Argument& argument, int least_rank = 0);
std::optional<View> borrow_optional(Call& call, const Argument& argument);
/// A copy of coefficients that are ready on the default stream, as a NumPy array.
nb::object numpy_copy(const View& view);

/// An integer, or a float that has no fraction.
std::int64_t to_whole(const Argument& argument);
/// A name, a name and its parameter, or the beta of a Kaiser window.
signal::Window to_window(const Argument& argument);

/// A call whose results are of its signal's kind, and which takes `out`, `device` and `stream`.
class SignalCall : public Call {
 public:
  SignalCall(const Arguments& arguments, const Argument& signal);

  const View& signal() const { return signal_; }
  /// Calls `work` without the GIL, and gives its result or `out`.
  nb::object compute(FunctionRef<Array(const Execution&)> work);

  /// The same for an operation of the usual form.
  template <class Options>
  nb::object compute(Array (*operation)(const View&, const Options&, const Execution&),
                     const Options& options) {
    return compute(
        [&](const Execution& execution) { return operation(signal_, options, execution); });
  }

 private:
  Argument out_;
  Device device_;
  View signal_;
};

}  // namespace abreast::python
