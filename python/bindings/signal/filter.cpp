// Recursive filters.
#include <fmt/format.h>

#include "bindings/signal/arguments.hpp"
#include "bindings/signal/guarded.hpp"
#include "bindings/signal/parts.hpp"

namespace abreast::python {
namespace {

signal::SosfiltOptions sosfilt_options(const Arguments& arguments, Call& call) {
  return {.sos = borrow_samples(call, arguments["sos"], 2),
          .axis = arguments["axis"].int_or(-1),
          .zi = borrow_optional(call, arguments["zi"])};
}

signal::LfilterOptions lfilter_options(const Arguments& arguments, Call& call) {
  return {.b = borrow_samples(call, arguments["b"], 1),
          .a = borrow_samples(call, arguments["a"], 1),
          .axis = arguments["axis"].int_or(-1),
          .zi = borrow_optional(call, arguments["zi"])};
}

/// The result, and the final state too if there was a first.
template <auto operation, auto read_options>
nb::object filter_once(const Arguments& arguments) {
  SignalCall call(arguments, arguments["x"]);
  const auto options = read_options(arguments, call);
  Array zf;
  nb::object y = call.compute([&](const Execution& execution) {
    signal::Filtered filtered = operation(call.signal(), options, execution);
    zf = std::move(filtered.zf);
    return std::move(filtered.y);
  });
  if (!options.zi) return y;
  return nb::make_tuple(y, call.wrap(zf));
}

nb::object sosfiltfilt(const Arguments& arguments) {
  SignalCall call(arguments, arguments["x"]);
  signal::SosfiltfiltOptions options = {.sos = borrow_samples(call, arguments["sos"], 2),
                                        .axis = arguments["axis"].int_or(-1)};
  if (const Argument padtype = arguments["padtype"]; padtype.given()) {
    options.padtype = padtype.value.is_none() ? signal::EdgePadding::none
                                              : padtype.parse(signal::parse_edge_padding);
  }
  if (const Argument padlen = arguments["padlen"]; padlen.given()) {
    options.padlen = padlen.to_int64("an integer or None");
  }
  return call.compute(signal::sosfiltfilt, options);
}

struct StreamingFilter {
  signal::Filter filter;
  nb::dict design;               ///< The arguments that make it again, except `zi`.
  nb::object stream_owner = {};  ///< Keeps the state's stream from being destroyed.
};
using PythonFilter = Guarded<StreamingFilter>;

const Signature& filter_signature() {
  constexpr const char* numbers = "abreast.typing.Numbers | None";
  static const Signature signature = {"Filter",
                                      {{"sos", numbers, "None"},
                                       {"b", numbers, "None", /*keyword_only=*/true},
                                       {"a", numbers, "None", true},
                                       {"axis", "abreast.typing.Integer", "-1", true},
                                       {"zi", numbers, "None", true}},
                                      "None"};
  return signature;
}

void make_filter(PythonFilter* self, const Arguments& arguments) {
  const bool has_sections = arguments["sos"].given();
  if (arguments["b"].given() == has_sections || arguments["a"].given() == has_sections) {
    arguments["sos"].fail(ErrorKind::type, "it takes either sos, or both b and a");
  }
  Call call = Call::on_default_stream();
  std::optional<signal::Filter> filter;
  nb::dict design;
  const auto prepare = [&](const auto& options) {
    call.run({}, [&](const Execution& /*execution*/) { filter.emplace(options); });
    design["axis"] = options.axis;
  };
  if (has_sections) {
    const signal::SosfiltOptions options = sosfilt_options(arguments, call);
    prepare(options);
    design["sos"] = numpy_copy(options.sos);
  } else {
    const signal::LfilterOptions options = lfilter_options(arguments, call);
    prepare(options);
    design["b"] = numpy_copy(options.b);
    design["a"] = numpy_copy(options.a);
  }
  new (self) PythonFilter({std::move(*filter), design});
}

nb::object filter_block(PythonFilter& self, const Arguments& arguments) {
  SignalCall call(arguments, arguments[0]);
  const auto loan = self.lend();
  nb::object result = call.compute(
      [&](const Execution& execution) { return loan->filter(call.signal(), execution); });
  loan->stream_owner = call.stream().owner;
  return result;
}

nb::object state_of(PythonFilter& self) {
  const auto loan = self.lend();
  std::optional<Array> state;
  without_gil([&] { state = loan->filter.state(); });
  return state ? to_numpy(*state) : nb::none();
}

nb::tuple reduce(nb::pointer_and_handle<PythonFilter> self) {
  nb::dict saved;
  saved.update(self.p->lend()->design);
  saved["zi"] = state_of(*self.p);
  return pickled(self.h, saved);
}

void restore(PythonFilter* self, const nb::dict& saved) {
  make_filter(self, Arguments(filter_signature(), nb::args(), nb::borrow<nb::kwargs>(saved)));
}

constexpr const char* sos_doc = R"(
    sos: (sections, 6): b0, b1, b2, 1, a1, a2. Leading axes give each channel its own filter.)";
constexpr const char* polynomials_doc = R"(
    b: The numerator, in powers of 1/z. Leading axes give each channel its own filter.
    a: The denominator, likewise.)";
constexpr const char* input_doc = R"(
    x: The signal.
    axis: The axis of time.)";

void bind_class(nb::module_& module) {
  auto type = bind_guarded<StreamingFilter>(
      module, "Filter",
      "A recursive or FIR filter that carries its state from one block of a signal to the next.\n\n"
      "It pickles and copies with its state. Calls from several threads take turns.");
  def_method(type, "__init__", filter_signature(),
             fmt::format(R"(Copies either `sos`, or `b` and `a`.

Args:{}{}
    axis: The axis of time.
    zi: The first state, as `sosfilt` or `lfilter` takes it. By default the filter is at rest.)",
                         sos_doc, polynomials_doc),
             make_filter);
  def_method(type, "__call__", signal_signature("Filter", {signal_parameter("block")}),
             signal_doc(R"(Filters the next block. After an error, the state is as it was.

Args:
    block: Of any length, with the same channels as the blocks before it.)"),
             filter_block);
  type.def_prop_ro("state", state_of,
                   nb::sig("def state(self) -> numpy.typing.NDArray[typing.Any] | None"),
                   "A copy of the state, as `zi` takes it. None while the filter has none.")
      .def(
          "reset", [](PythonFilter& self) { self.lend()->filter.reset(); },
          "Brings the filter to rest, ready for any channels.")
      .def("__reduce__", reduce, nb::sig("def __reduce__(self) -> tuple[typing.Any, ...]"))
      .def("__setstate__", restore,
           nb::sig("def __setstate__(self, saved: dict[str, typing.Any], /) -> None"));
}

}  // namespace

void bind_filter(nb::module_& module) {
  const Parameter sos = numbers_parameter("sos");
  const Parameter zi = {"zi", "None", "None"};
  const Variant with_state = {"zi", "abreast.typing.Numbers",
                              fmt::format("tuple[{0}, {0}]", like_signal)};

  def_function(module, signal_signature("sosfilt", {sos, signal_parameter(), axis_parameter(), zi}),
               with_state,
               signal_doc(fmt::format(R"(Filters with a cascade of second-order sections.

Args:{}{}
    zi: The first state: (sections, ...), where the rest is the shape of x with 2 at `axis`. With
        it the result is (y, zf), and the final state zf is float64 or complex128.)",
                                      sos_doc, input_doc)),
               filter_once<signal::sosfilt, sosfilt_options>);

  def_function(module,
               signal_signature("lfilter", {numbers_parameter("b"), numbers_parameter("a"),
                                            signal_parameter(), axis_parameter(), zi}),
               with_state,
               signal_doc(fmt::format(R"(Filters with the transfer function b / a.

Args:{}{}
    zi: The first state: the shape of x, with the filter's order at `axis`. With it the result is
        (y, zf), and the final state zf is float64 or complex128.)",
                                      polynomials_doc, input_doc)),
               filter_once<signal::lfilter, lfilter_options>);

  def_function(
      module,
      signal_signature("sosfiltfilt",
                       {sos,
                        signal_parameter(),
                        axis_parameter(),
                        {"padtype", "typing.Literal['odd', 'even', 'constant'] | None", "'odd'"},
                        {"padlen", "abreast.typing.Integer | None", "None"}}),
      signal_doc(fmt::format(R"(Filters forwards and then backwards, which leaves the phase alone.

Args:{}{}
    padtype: How the ends are extended first: "odd", "even", "constant", or None for not at all.
    padlen: By how many samples; by default three times the filter's length.)",
                             sos_doc, input_doc)),
      sosfiltfilt);

  bind_class(module);
}

}  // namespace abreast::python
