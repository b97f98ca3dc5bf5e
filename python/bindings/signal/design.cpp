// Filter design.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "bindings/signal/arguments.hpp"
#include "bindings/signal/parts.hpp"
#include "core/views.hpp"

namespace abreast::python {
namespace {

using signal::Band;

int to_count(const Argument& argument) {
  const std::int64_t count = to_whole(argument);
  if (!std::in_range<int>(count)) argument.refuse(ErrorKind::value, "nearer to 0");
  return static_cast<int>(count);
}

std::vector<double> to_frequencies(const Argument& argument) {
  constexpr std::string_view allowed = "a frequency or a list of them";
  const nb::object items = argument.items();
  if (!items.is_valid()) return {argument.to_double(allowed)};
  std::vector<double> frequencies;
  for (const nb::handle item : items) frequencies.push_back(argument.with(item).to_double(allowed));
  return frequencies;
}

/// Takes SciPy's short names too, in either case.
Band to_band(const Argument& argument) {
  constexpr std::pair<std::string_view, Band> names[] = {
      {"lowpass", Band::lowpass},   {"low", Band::lowpass},       {"lp", Band::lowpass},
      {"l", Band::lowpass},         {"highpass", Band::highpass}, {"high", Band::highpass},
      {"hp", Band::highpass},       {"h", Band::highpass},        {"bandpass", Band::bandpass},
      {"band", Band::bandpass},     {"pass", Band::bandpass},     {"bp", Band::bandpass},
      {"bandstop", Band::bandstop}, {"stop", Band::bandstop},     {"bands", Band::bandstop},
      {"bs", Band::bandstop}};
  std::string text(argument.to_text());
  for (char& letter : text) letter = Py_TOLOWER(letter);
  for (const auto& [name, band] : names) {
    if (name == text) return band;
  }
  argument.refuse(ErrorKind::value, "'lowpass', 'highpass', 'bandpass' or 'bandstop'");
}

bool has_two_edges(Band band) { return band == Band::bandpass || band == Band::bandstop; }

void check_digital(const Argument& analog) {
  if (analog.bool_or(false)) analog.refuse(ErrorKind::value, "False: filters here are digital");
}

nb::object to_pair(const signal::Polynomials& polynomials) {
  return nb::make_tuple(to_numpy(polynomials.b), to_numpy(polynomials.a));
}

/// Calls `design` for sections, and gives them in the form that `output` names.
nb::object design_iir(const Arguments& arguments,
                      FunctionRef<Array(const signal::IirOptions&)> design) {
  check_digital(arguments["analog"]);
  const Argument output = arguments["output"];
  const std::string_view form = output.given() ? output.to_text() : "ba";
  if (form != "ba" && form != "sos") output.refuse(ErrorKind::value, "'ba' or 'sos'");

  signal::IirOptions options = {.order = to_count(arguments["N"]),
                                .cutoff = to_frequencies(arguments["Wn"])};
  options.fs = arguments["fs"].double_or(options.fs);
  if (const Argument btype = arguments["btype"]; btype.given()) options.btype = to_band(btype);
  const Array sos = design(options);
  if (form == "sos") return to_numpy(sos);

  // A first-order section leaves a zero at the end of each polynomial.
  const Index length = options.order * (has_two_edges(options.btype) ? 2 : 1) + 1;
  const auto [b, a] = signal::sos2tf(sos);
  return nb::make_tuple(numpy_copy(slice(b, 0, 0, length)), numpy_copy(slice(a, 0, 0, length)));
}

nb::object butter(const Arguments& arguments) {
  return design_iir(arguments, [](const auto& options) { return signal::butter(options); });
}

template <auto design>
nb::object chebyshev(const Arguments& arguments) {
  const double decibels = arguments[1].to_double();
  return design_iir(arguments, [&](const auto& options) { return design(decibels, options); });
}

nb::object iirnotch(const Arguments& arguments) {
  return to_pair(signal::iirnotch(arguments["w0"].to_double(), arguments["Q"].to_double(),
                                  arguments["fs"].double_or(2)));
}

bool to_pass_zero(const Argument& argument, std::size_t edges) {
  if (!argument.given() || !nb::isinstance<nb::str>(argument.value)) return argument.bool_or(true);
  const Band band = to_band(argument);
  if (has_two_edges(band) != (edges > 1)) {
    argument.refuse(ErrorKind::value, edges > 1 ? "'bandpass' or 'bandstop' for several cutoffs"
                                                : "'lowpass' or 'highpass' for one cutoff");
  }
  return band == Band::lowpass || band == Band::bandstop;
}

nb::object firwin(const Arguments& arguments) {
  signal::FirwinOptions options;
  options.numtaps = to_count(arguments["numtaps"]);
  options.cutoff = to_frequencies(arguments["cutoff"]);
  if (const Argument width = arguments["width"]; width.given()) options.width = width.to_double();
  if (const Argument window = arguments["window"]; window.given()) {
    options.window = to_window(window);
  }
  options.pass_zero = to_pass_zero(arguments["pass_zero"], options.cutoff.size());
  options.scale = arguments["scale"].bool_or(options.scale);
  options.fs = arguments["fs"].double_or(options.fs);
  Array taps;
  without_gil([&] { taps = signal::firwin(options); });
  return to_numpy(taps);
}

template <auto function>
nb::object of_polynomials(const Arguments& arguments) {
  Call call = Call::on_default_stream();
  const View b = borrow_samples(call, arguments["b"], 1);
  const View a = borrow_samples(call, arguments["a"], 1);
  Array result;
  call.run({}, [&](const Execution& /*execution*/) { result = function(b, a); });
  return to_numpy(result);
}

template <auto function>
auto of_sections(const Arguments& arguments) {
  Call call = Call::on_default_stream();
  const View sos = borrow_samples(call, arguments["sos"]);
  decltype(function(sos)) result;
  call.run({}, [&](const Execution& /*execution*/) { result = function(sos); });
  return result;
}

nb::object tf2sos(const Arguments& arguments) {
  check_digital(arguments["analog"]);
  if (const Argument pairing = arguments["pairing"];
      pairing.given() && pairing.to_text() != "nearest") {
    pairing.refuse(ErrorKind::value, "'nearest' or None");
  }
  return of_polynomials<signal::tf2sos>(arguments);
}

std::string polynomials() { return fmt::format("tuple[{0}, {0}]", float64_array); }

/// `ripple` is the parameter that a Chebyshev design has after the order.
void def_iir(nb::module_& module, const char* name, std::string_view ripple, const char* summary,
             const char* ripple_doc, nb::object (*body)(const Arguments&)) {
  std::vector<Parameter> parameters = {{"N", "abreast.typing.Integer"},
                                       {"Wn", "abreast.typing.Frequencies"},
                                       {"btype", "str", "'low'"},
                                       {"analog", "typing.Literal[False]", "False"},
                                       {"output", "typing.Literal['ba']", "'ba'"},
                                       {"fs", "abreast.typing.Real | None", "None"}};
  if (!ripple.empty()) parameters.insert(parameters.begin() + 1, {ripple, "abreast.typing.Real"});
  def_function(module, {name, parameters, polynomials()},
               {"output", "typing.Literal['sos']", float64_array},
               fmt::format(R"({}

Args:
    N: The order, which is doubled for a band-pass or band-stop.{}
    Wn: The cutoff, or the two edges of a band, in the units of `fs`.
    btype: "lowpass", "highpass", "bandpass" or "bandstop", or a short form such as "high".
    analog: Must be False.
    output: "ba" for (b, a), or "sos" for second-order sections, which are more accurate.
    fs: The sample rate. By default 2, so that frequencies are fractions of the Nyquist frequency.)",
                           summary, ripple_doc),
               body);
}

}  // namespace

void bind_design(nb::module_& module) {
  def_iir(module, "butter", "", "A Butterworth filter, which is 3 dB down at `Wn`.", "", butter);
  def_iir(module, "cheby1", "rp", "A Chebyshev filter whose pass band ripples, and ends at `Wn`.",
          "\n    rp: The ripple, in decibels.", chebyshev<signal::cheby1>);
  def_iir(module, "cheby2", "rs", "A Chebyshev filter whose stop band ripples, and starts at `Wn`.",
          "\n    rs: The least attenuation there, in decibels.", chebyshev<signal::cheby2>);

  const std::string real = "abreast.typing.Real";
  def_function(
      module, {"iirnotch", {{"w0", real}, {"Q", real}, {"fs", real, "2.0"}}, polynomials()},
      "(b, a) of a notch at `w0`, in the units of `fs`, whose width at -3 dB is w0 / Q.", iirnotch);

  def_function(module,
               {"firwin",
                {{"numtaps", "abreast.typing.Integer"},
                 {"cutoff", "abreast.typing.Frequencies"},
                 {"width", real + " | None", "None", /*keyword_only=*/true},
                 {"window", "abreast.typing.Window", "'hamming'", true},
                 {"pass_zero", "bool | str", "True", true},
                 {"scale", "bool", "True", true},
                 {"fs", real + " | None", "None", true}},
                float64_array},
               R"(The taps of a windowed sinc.

Args:
    numtaps: How many. It must be odd if the Nyquist frequency passes.
    cutoff: The edges of the bands, rising, in the units of `fs`.
    width: The width of the transitions. It chooses a Kaiser window, in place of `window`.
    window: A name, ("kaiser", beta) or just beta.
    pass_zero: Whether the first band passes; or "lowpass", "highpass", "bandpass" or "bandstop".
    scale: Whether to make the gain 1 in the middle of the first pass band.
    fs: The sample rate. By default 2, so that frequencies are fractions of the Nyquist frequency.)",
               firwin);

  const Parameter b = numbers_parameter("b");
  const Parameter a = numbers_parameter("a");
  const Parameter sos = numbers_parameter("sos");
  def_function(module,
               {"tf2sos",
                {b,
                 a,
                 {"pairing", "typing.Literal['nearest'] | None", "None"},
                 {"analog", "typing.Literal[False]", "False", /*keyword_only=*/true}},
                float64_array},
               "Factors real polynomials into second-order sections.", tf2sos);
  def_function(
      module, {"sos2tf", {sos}, polynomials()}, "Multiplies second-order sections out to (b, a).",
      [](const Arguments& arguments) { return to_pair(of_sections<signal::sos2tf>(arguments)); });
  def_function(
      module, {"reorder_sections", {sos}, float64_array},
      R"(Real second-order sections with the same response, in an order that keeps errors low.

For long filters that run with a state, as `Filter` does, and so keep the order they are given.)",
      [](const Arguments& arguments) {
        return to_numpy(of_sections<signal::reorder_sections>(arguments));
      });
  def_function(module, {"sosfilt_zi", {sos}, float64_array},
               "The state of `sosfilt` after a long run of ones: (sections, 2).",
               [](const Arguments& arguments) {
                 return to_numpy(of_sections<signal::sosfilt_zi>(arguments));
               });
  def_function(module, {"lfilter_zi", {b, a}, float64_array},
               "The state of `lfilter` after a long run of ones.",
               of_polynomials<signal::lfilter_zi>);
}

}  // namespace abreast::python
