// FIR filters that change the sample rate.
#include <fmt/format.h>

#include "bindings/signal/arguments.hpp"
#include "bindings/signal/guarded.hpp"
#include "bindings/signal/parts.hpp"

namespace abreast::python {
namespace {

signal::Extension to_extension(const Argument& argument) {
  return argument.given() ? argument.parse(signal::parse_extension) : signal::Extension::constant;
}

void read_window(const Argument& argument, Call& call, signal::ResamplingFilter& window) {
  if (!argument.given()) return;
  if (nb::isinstance<nb::list>(argument.value) || framework_of(argument.value) != nullptr) {
    window = borrow_samples(call, argument);
  } else {
    window = to_window(argument);
  }
}

nb::object upfirdn(const Arguments& arguments) {
  const auto factor = [](const Argument& given) { return given.given() ? to_whole(given) : 1; };
  SignalCall call(arguments, arguments["x"]);
  return call.compute(signal::upfirdn, {.h = borrow_samples(call, arguments["h"]),
                                        .up = factor(arguments["up"]),
                                        .down = factor(arguments["down"]),
                                        .axis = arguments["axis"].int_or(-1),
                                        .mode = to_extension(arguments["mode"]),
                                        .cval = arguments["cval"].double_or(0)});
}

nb::object resample_poly(const Arguments& arguments) {
  SignalCall call(arguments, arguments["x"]);
  const Argument cval = arguments["cval"];
  signal::ResampleOptions options = {.up = to_whole(arguments["up"]),
                                     .down = to_whole(arguments["down"]),
                                     .axis = arguments["axis"].int_or(0),
                                     .padtype = to_extension(arguments["padtype"]),
                                     .cval = cval.double_or(0)};
  if (cval.given() && options.padtype != signal::Extension::constant) {
    cval.refuse(ErrorKind::value, "None unless padtype is 'constant'");
  }
  read_window(arguments["window"], call, options.window);
  return call.compute(signal::resample_poly, options);
}

nb::object decimate(const Arguments& arguments) {
  SignalCall call(arguments, arguments["x"]);
  signal::DecimateOptions options = {.q = to_whole(arguments["q"]),
                                     .axis = arguments["axis"].int_or(-1),
                                     .zero_phase = arguments["zero_phase"].bool_or(true)};
  if (const Argument n = arguments["n"]; n.given()) options.n = n.to_int("an integer or None");
  if (const Argument ftype = arguments["ftype"]; ftype.given()) {
    options.ftype = ftype.parse(signal::parse_filter_type);
  }
  return call.compute(signal::decimate, options);
}

struct StreamingResampler {
  signal::Resampler resampler;
  nb::dict design;  ///< The arguments that make it again.

  // Where the last block came from, which is where `flush` gives its result.
  const Framework* framework = nullptr;
  Device device = Device::cpu();
  OwnedStream stream = {};

  /// An empty array that stands for the last block.
  nb::object like_last_block() const {
    const Array nothing = Array::empty({0}, DType::float32, device, stream.stream);
    return framework != nullptr ? framework->wrap(nothing, stream, stream.stream)
                                : to_numpy(nothing);
  }
};
using PythonResampler = Guarded<StreamingResampler>;

std::vector<Parameter> ratio_parameters() {
  return {{"up", "abreast.typing.Real"},
          {"down", "abreast.typing.Real"},
          axis_parameter("0"),
          {"window", "abreast.typing.Window | abreast.typing.ArrayLike", "('kaiser', 5.0)"}};
}

Signature resampler_signature() { return {"Resampler", ratio_parameters(), "None"}; }

nb::object to_python(const signal::ResamplingFilter& filter) {
  if (const View* taps = std::get_if<View>(&filter)) return numpy_copy(*taps);
  const auto& window = std::get<signal::Window>(filter);
  if (window.kind == signal::Window::Kind::kaiser) return nb::float_(window.beta);
  const std::string_view text = name(window.kind);
  return nb::str(text.data(), text.size());
}

StreamingResampler to_streaming(const Arguments& arguments) {
  Call call = Call::on_default_stream();
  signal::ResamplerOptions options = {.up = to_whole(arguments["up"]),
                                      .down = to_whole(arguments["down"]),
                                      .axis = arguments["axis"].int_or(0)};
  read_window(arguments["window"], call, options.window);
  std::optional<signal::Resampler> resampler;
  call.run({}, [&](const Execution& /*execution*/) { resampler.emplace(options); });
  nb::dict design;
  design["up"] = options.up;
  design["down"] = options.down;
  design["axis"] = options.axis;
  design["window"] = to_python(options.window);
  return {std::move(*resampler), design};
}

void make_resampler(PythonResampler* self, const Arguments& arguments) {
  new (self) PythonResampler(to_streaming(arguments));
}

nb::object resample_block(PythonResampler& self, const Arguments& arguments) {
  SignalCall call(arguments, arguments[0]);
  const auto loan = self.lend();
  nb::object result = call.compute(
      [&](const Execution& execution) { return loan->resampler(call.signal(), execution); });
  loan->framework = call.framework();
  loan->device = call.signal().device();
  loan->stream = call.stream();
  return result;
}

void forget_last_block(StreamingResampler& streaming) {
  streaming = {std::move(streaming.resampler), streaming.design};
}

nb::object flush(PythonResampler& self, const Arguments& arguments) {
  const auto loan = self.lend();
  const nb::object block = loan->like_last_block();
  SignalCall call(arguments, arguments["block"].with(block));
  nb::object result =
      call.compute([&](const Execution& execution) { return loan->resampler.flush(execution); });
  forget_last_block(*loan);
  return result;
}

void reset(PythonResampler& self) {
  const auto loan = self.lend();
  loan->resampler.reset();
  forget_last_block(*loan);
}

nb::tuple reduce(nb::pointer_and_handle<PythonResampler> self) {
  const auto loan = self.p->lend();
  std::optional<signal::Resampler::State> state;
  without_gil([&] { state = loan->resampler.state(); });
  return pickled(self.h, nb::make_tuple(loan->design, state ? to_numpy(state->recent) : nb::none(),
                                        state ? state->taken : 0));
}

void restore(PythonResampler* self, const nb::tuple& saved) {
  const Argument state = {"Resampler", "the state", saved};
  const nb::object items = state.items(3, "what __reduce__ gave");
  const Signature signature = resampler_signature();
  StreamingResampler streaming = to_streaming(
      Arguments(signature, nb::args(), nb::borrow<nb::kwargs>(nb::cast<nb::dict>(items[0]))));
  if (!items[1].is_none()) {
    Call call = Call::on_default_stream();
    streaming.resampler.restore({copy_to(call.borrow({state.with(items[1])}), Device::cpu()),
                                 state.with(items[2]).to_int64()});
  }
  new (self) PythonResampler(std::move(streaming));
}

constexpr const char* ratio_doc = R"(
    up: The numerator of the ratio of the new rate to the old: a whole number.
    down: Its denominator.
    axis: The axis of time.
    window: The window of the low-pass filter: a name, ("kaiser", beta) or just beta. An array or
        a list gives the filter's own taps.)";

void bind_class(nb::module_& module) {
  auto type = bind_guarded<StreamingResampler>(
      module, "Resampler",
      "`resample_poly` for a signal that arrives in blocks: the results, joined, have its bits.\n\n"
      "It pickles and copies with its state. Calls from several threads take turns.");
  def_method(type, "__init__", resampler_signature(),
             fmt::format("Designs the filter, or copies its taps.\n\nArgs:{}", ratio_doc),
             make_resampler);
  def_method(type, "__call__", signal_signature("Resampler", {signal_parameter("block")}),
             signal_doc(R"(The results that the next block completes.

Args:
    block: Of any length, with the same channels and type as the blocks before it.)"),
             resample_block);
  def_method(type, "flush", {"flush", {device_parameter(), stream_parameter()}, "typing.Any"},
             "Ends the signal: gives its last results, of the last block's kind, and resets.",
             flush);
  type.def("reset", reset, "Forgets the signal so far, ready for any channels and type.")
      .def("__reduce__", reduce, nb::sig("def __reduce__(self) -> tuple[typing.Any, ...]"))
      .def("__setstate__", restore,
           nb::sig("def __setstate__(self, saved: tuple[typing.Any, ...], /) -> None"));
}

}  // namespace

void bind_resample(nb::module_& module) {
  def_function(module,
               signal_signature("upfirdn", {numbers_parameter("h"),
                                            signal_parameter(),
                                            {"up", "abreast.typing.Real", "1"},
                                            {"down", "abreast.typing.Real", "1"},
                                            axis_parameter(),
                                            {"mode", "str", "'constant'"},
                                            {"cval", "abreast.typing.Real", "0"}}),
               signal_doc(R"(Raises the sample rate, applies an FIR filter, and lowers the rate.

Args:
    h: The taps. Leading axes give each channel its own.
    x: The signal.
    up: `up - 1` zeros are put after each sample.
    down: Every `down`-th result is kept.
    axis: The axis of time.
    mode: What lies outside the signal: "constant", "symmetric", "reflect", "edge", "wrap",
        "smooth", "antisymmetric", "antireflect" or "line".
    cval: The value for "constant".)"),
               upfirdn);

  std::vector<Parameter> parameters = ratio_parameters();
  parameters.insert(parameters.begin(), signal_parameter());
  parameters.push_back({"padtype", "str", "'constant'"});
  parameters.push_back({"cval", "abreast.typing.Real | None", "None"});
  def_function(
      module, signal_signature("resample_poly", parameters),
      signal_doc(fmt::format(R"(Resamples to ceil(length * up / down) samples, with no delay.

Args:
    x: The signal.{}
    padtype: What lies outside the signal: a `mode` of `upfirdn`, or each channel's "mean",
        "median", "maximum" or "minimum".
    cval: The value for "constant"; by default 0.)",
                             ratio_doc)),
      resample_poly);

  def_function(module,
               signal_signature("decimate", {signal_parameter(),
                                             {"q", "abreast.typing.Integer"},
                                             {"n", "abreast.typing.Integer | None", "None"},
                                             {"ftype", "typing.Literal['iir', 'fir']", "'iir'"},
                                             axis_parameter(),
                                             {"zero_phase", "bool", "True"}}),
               signal_doc(R"(Removes what would alias, and keeps every `q`-th sample.

Args:
    x: The signal.
    q: The ratio of the old rate to the new.
    n: The filter's order: by default 8 for "iir", and 20 q for "fir".
    ftype: "iir" for a Chebyshev filter, or "fir" for a sinc in a Hamming window.
    axis: The axis of time.
    zero_phase: Whether to cancel the filter's delay.)"),
               decimate);

  bind_class(module);
}

}  // namespace abreast::python
