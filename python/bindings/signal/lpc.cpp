#include "abreast/signal/lpc.hpp"

#include <fmt/format.h>

#include "bindings/signal/arguments.hpp"
#include "bindings/signal/parts.hpp"

namespace abreast::python {
namespace {

nb::object lpc(const Arguments& arguments) {
  Call call(arguments["stream"]);
  const View x = borrow_samples(call, arguments["x"]);
  signal::LpcOptions options = {.order = arguments["order"].to_int()};
  options.axis = arguments["axis"].int_or(options.axis);
  if (const Argument method = arguments["method"]; method.given()) {
    options.method = method.parse(signal::parse_lpc_method);
  }
  const Argument out = arguments["out"];
  signal::AllPole filter;
  call.run({.out = call.borrow_outputs(out, 2), .device = arguments["device"].device_or_auto()},
           [&](const Execution& execution) { filter = signal::lpc(x, options, execution); });
  if (out.given()) return nb::borrow(out.value);
  return nb::make_tuple(call.wrap(filter.a), call.wrap(filter.gain));
}

}  // namespace

void bind_lpc(nb::module_& module) {
  const std::string pair = fmt::format("tuple[{0}, {0}]", like_signal);
  def_function(
      module,
      {"lpc",
       {signal_parameter(),
        {"order", "abreast.typing.Integer"},
        axis_parameter(),
        {"method", "typing.Literal['burg', 'autocorrelation']", "'burg'", true},
        {"out", pair + " | None", "None", true},
        device_parameter(),
        stream_parameter()},
       pair},
      R"(Linear prediction: fits a stable all-pole filter to each frame, and gives (a, gain).

`lfilter(gain, a, noise)` gives white noise of variance 1 each frame's spectrum. `a` is
(..., order + 1) and starts with 1; `gain` is (..., 1), the RMS of the prediction's error. Both are
in double precision. Silence gives a gain of 0, and a frame that is not finite gives NaN.

Args:
    x: Real or complex frames.
    order: Less than the length of a frame.
    axis: The axis of time.
    method: "burg", or "autocorrelation" for the Yule-Walker equations, which want tapered frames.
    out: Arrays for `a` and `gain`, where `x` lives.
    device: It must exist, but the work is always on the CPU, so the call waits.
    stream: The CUDA stream on which to read and write GPU arrays.)",
      lpc);
}

}  // namespace abreast::python
