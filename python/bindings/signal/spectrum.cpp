#include "bindings/signal/arguments.hpp"
#include "bindings/signal/guarded.hpp"
#include "bindings/signal/parts.hpp"

namespace abreast::python {
namespace {

using PythonSpectrum = Guarded<signal::Spectrum>;

void make_spectrum(PythonSpectrum* self, const Arguments& arguments) {
  signal::SpectrumOptions options;
  options.fs = arguments["fs"].double_or(options.fs);
  options.nperseg = arguments["nperseg"].int_or(options.nperseg);
  options.axis = arguments["axis"].int_or(options.axis);
  if (const Argument window = arguments["window"]; window.given()) {
    options.window = to_window(window);
  }
  new (self) PythonSpectrum(signal::Spectrum(options));
}

void add(PythonSpectrum& self, const Arguments& arguments) {
  Call call(arguments["stream"]);
  const View block = borrow_samples(call, arguments["block"]);
  const auto loan = self.lend();
  call.run({}, [&](const Execution& execution) { loan->add(block, execution); });
}

template <auto method>
nb::object result(PythonSpectrum& self, const Arguments& /*arguments*/) {
  const auto loan = self.lend();
  Array array;
  without_gil([&] { array = ((*loan).*method)(); });
  return to_numpy(array);
}

}  // namespace

void bind_spectrum(nb::module_& module) {
  auto type = bind_guarded<signal::Spectrum>(
      module, "Spectrum",
      "Welch's power spectral density of a signal that arrives in blocks, computed on the CPU.\n\n"
      "Segments overlap by half and keep their mean. Calls from several threads take turns.");
  def_method(type, "__init__",
             {"Spectrum",
              {{"fs", "abreast.typing.Real", "1.0"},
               {"window", "abreast.typing.Window", "'hann'"},
               {"nperseg", "abreast.typing.Integer", "4096"},
               {"axis", "abreast.typing.Integer", "-1", /*keyword_only=*/true}},
              "None"},
             R"(Starts with no samples.

Args:
    fs: The sample rate.
    window: A name, ("kaiser", beta) or just beta.
    nperseg: The samples in a segment: a power of two from 16 to 2^20.
    axis: The axis of time.)",
             make_spectrum);
  def_method(type, "add", {"add", {numbers_parameter("block"), stream_parameter()}, "None"},
             "Takes the next block: of any length and on any device, with the same channels.", add);
  def_method(type, "frequencies", {"frequencies", {}, float64_array},
             "Rising from 0 to fs / 2, or for a complex signal from -fs / 2.",
             result<&signal::Spectrum::frequencies>);
  def_method(type, "density", {"density", {}, float64_array},
             "Power for each unit of frequency, with the frequencies at the signal's `axis`.",
             result<&signal::Spectrum::density>);
  type.def_prop_ro(
      "segments", [](PythonSpectrum& self) { return self.lend()->segments(); },
      "How many whole segments there have been.");
}

}  // namespace abreast::python
