#include "abreast/signal/impact.hpp"

#include <fmt/format.h>
#include <nanobind/stl/string.h>

#include <cstring>

#include "bindings/signal/arguments.hpp"
#include "bindings/signal/guarded.hpp"
#include "bindings/signal/parts.hpp"
#include "signal/coefficients.hpp"

namespace abreast::python {
namespace {

using signal::Material;
using PythonMixer = Guarded<signal::Mixer>;

constexpr const char* real = "abreast.typing.Real";
constexpr const char* integer = "abreast.typing.Integer";
constexpr const char* float32_array = "numpy.typing.NDArray[numpy.float32]";
constexpr const char* reduce_signature = "def __reduce__(self) -> tuple[typing.Any, ...]";

/// Modes and bands of noise are rows of doubles in Python.
template <class Part>
constexpr Index columns_of = sizeof(Part) / sizeof(double);

template <class Part>
std::vector<Part> to_parts(const Argument& argument) {
  if (!argument.given()) return {};
  Call call = Call::on_default_stream();
  const View view = borrow_samples(call, argument);
  if (view.size() == 0) return {};
  if (view.rank() != 2 || view.shape()[1] != columns_of<Part> || is_complex(view.dtype())) {
    argument.refuse(ErrorKind::value, fmt::format("rows of {} real numbers", columns_of<Part>));
  }
  std::vector<Part> parts(view.shape()[0]);
  call.run({}, [&](const Execution& /*execution*/) {
    const std::vector<double> values = signal::Coefficients::read_unchecked(view).values;
    std::memcpy(static_cast<void*>(parts.data()), values.data(), values.size() * sizeof(double));
  });
  return parts;
}

template <class Part>
nb::object to_rows(const std::vector<Part>& parts) {
  const Shape shape = {std::ssize(parts), columns_of<Part>};
  return numpy_copy(
      {parts.data(), DType::float64, shape, contiguous_strides(shape, DType::float64)});
}

std::vector<Parameter> with_collision(std::vector<Parameter> before, const Parameter& after) {
  before.insert(before.end(), {{"speed", real, "1.0"},
                               {"angle", real, "0.0"},
                               {"size", real, "1.0", /*keyword_only=*/true},
                               {"variation", real, "0.25", true},
                               {"seed", integer, "0", true},
                               after});
  return before;
}

constexpr const char* collision_doc = R"(
    speed: In metres a second.
    angle: In degrees from the surface's normal: 0 is head-on, and 90 misses.
    size: Of the object, against the material's own. Twice is an octave lower.
    variation: How far the place that is struck may change each mode's amplitude, from 0 to 1.
    seed: Chooses that place, and the noise.)";

signal::Collision to_collision(const Arguments& arguments) {
  signal::Collision collision;
  collision.speed = arguments["speed"].double_or(collision.speed);
  collision.angle = arguments["angle"].double_or(collision.angle);
  collision.size = arguments["size"].double_or(collision.size);
  collision.variation = arguments["variation"].double_or(collision.variation);
  if (const Argument seed = arguments["seed"]; seed.given()) collision.seed = seed.to_int64();
  return collision;
}

/// Binds a function that makes a material.
void def_maker(nb::class_<Material>& type, const char* name, std::vector<Parameter> parameters,
               const char* doc, Material (*body)(const Arguments&)) {
  const Signature signature = {name, std::move(parameters), "Material"};
  type.def_static(
      name,
      [signature, body](const nb::args& positional, const nb::kwargs& keywords) {
        return body(Arguments(signature, positional, keywords));
      },
      nb::sig(source_of(signature, false).c_str()), doc);
}

void make_material(Material* self, const Arguments& arguments) {
  Material::Coefficients parts = {to_parts<signal::Resonance>(arguments["modes"]),
                                  to_parts<signal::NoiseBand>(arguments["noise"])};
  parts.contact_time = arguments["contact_time"].double_or(parts.contact_time);
  parts.friction = arguments["friction"].double_or(parts.friction);
  new (self) Material(std::move(parts));
}

Material learn(const Arguments& arguments) {
  Call call(arguments["stream"]);
  const View recording = borrow_samples(call, arguments["recording"]);
  const signal::LearnOptions options = {arguments["fs"].to_double(),
                                        arguments["modes"].int_or(signal::max_modes)};
  std::optional<Material> material;
  call.run({}, [&](const Execution& execution) {
    material = Material::learn(recording, options, execution);
  });
  return *material;
}

Material from_plate(const Arguments& arguments) {
  signal::Plate plate = {.modulus = arguments["modulus"].to_double(),
                         .density = arguments["density"].to_double(),
                         .loss_factor = arguments["loss_factor"].to_double(),
                         .length = arguments["length"].to_double(),
                         .width = arguments["width"].to_double(),
                         .thickness = arguments["thickness"].to_double()};
  plate.cross_modulus = arguments["cross_modulus"].double_or(plate.modulus);
  plate.poisson = arguments["poisson"].double_or(plate.poisson);
  plate.friction = arguments["friction"].double_or(plate.friction);
  plate.ball_radius = arguments["ball_radius"].double_or(plate.ball_radius);
  return Material::from_plate(plate);
}

Material load(const Arguments& arguments) {
  std::optional<Material> material;
  without_gil([&, path = arguments["path"].to_path()] { material = Material::load(path); });
  return *material;
}

void save(const Material& self, const Arguments& arguments) {
  without_gil([&, path = arguments["path"].to_path()] { self.save(path); });
}

nb::object render_collision(const Material& self, const Arguments& arguments) {
  const signal::Collision collision = to_collision(arguments);
  const double fs = arguments["fs"].double_or(signal::MixerOptions().fs);
  Array sound;
  without_gil([&] { sound = self.render(collision, fs); });
  return to_numpy(sound);
}

nb::object find_hit(const Arguments& arguments) {
  Call call(arguments["stream"]);
  const View recording = borrow_samples(call, arguments["recording"]);
  const double fs = arguments["fs"].to_double();
  signal::HitSpan hit;
  call.run({},
           [&](const Execution& execution) { hit = signal::find_hit(recording, fs, execution); });
  return nb::make_tuple(hit.begin, hit.end);
}

void bind_makers(nb::class_<Material>& type) {
  def_method(type, "__init__",
             {"Material",
              {{"modes", "abreast.typing.ArrayLike | None", "None"},
               {"noise", "abreast.typing.ArrayLike | None", "None"},
               {"contact_time", real, "0.0002", /*keyword_only=*/true},
               {"friction", real, "0.4", true}},
              "None"},
             "Takes the coefficients, as the properties of the same names give them.",
             make_material);
  def_maker(type, "learn",
            {numbers_parameter("recording"),
             {"fs", real},
             {"modes", integer, "64", /*keyword_only=*/true},
             stream_parameter()},
            R"(Fits the hit that `find_hit` finds, taking it to be head-on at 1 m/s.

Args:
    recording: (samples) or (samples, channels), which are averaged. Integers are taken as PCM.
    fs: Its sample rate.
    modes: The most resonances to keep, from 0 to 64.
    stream: The CUDA stream on which to read a recording that is on a GPU.)",
            learn);
  def_maker(type, "from_plate",
            {{"modulus", real},
             {"density", real},
             {"loss_factor", real},
             {"length", real},
             {"width", real},
             {"thickness", real},
             {"cross_modulus", "abreast.typing.Real | None", "None", /*keyword_only=*/true},
             {"poisson", real, "0.3", true},
             {"friction", real, "0.4", true},
             {"ball_radius", real, "0.005", true}},
            "A rectangle supported at its edges, and hit by a steel ball. In SI units.\n\n"
            "`modulus` is Young's along the length, and `cross_modulus` that across any grain.",
            from_plate);
  def_maker(type, "preset", {{"name", "typing.Literal['glass', 'wood', 'plastic']"}},
            "A small plate of glass, oak or ABS.", [](const Arguments& arguments) {
              return Material::preset(arguments["name"].to_text());
            });
  def_maker(type, "load", {{"path", "abreast.typing.PathLike"}},
            "Reads a file that `save` or `abreast signal impact learn` wrote.", load);
}

void bind_material(nb::module_& module) {
  nb::class_<Material> type(module, "Material",
                            "How an object sounds when it is hit head-on at 1 m/s, at any sample "
                            "rate. It never changes, so threads may share it, and it pickles.");
  bind_makers(type);
  def_method(type, "render",
             {"render", with_collision({}, {"fs", real, "48000.0", true}), float32_array},
             fmt::format("One collision, until it has fallen by 80 dB.\n\nArgs:{}\n"
                         "    fs: The sample rate.",
                         collision_doc),
             render_collision);
  def_method(type, "save", {"save", {{"path", "abreast.typing.PathLike"}}, "None"},
             "Writes JSON. An existing file is replaced only once the new one is whole.", save);
  type.def_prop_ro(
          "modes", [](const Material& self) { return to_rows(self.coefficients().modes); },
          nb::sig("def modes(self) -> numpy.typing.NDArray[numpy.float64]"),
          "Rows of frequency, decay, amplitude and phase. Each sounds as\n"
          "amplitude * exp(-decay t) * sin(2 pi frequency t + phase).")
      .def_prop_ro(
          "noise", [](const Material& self) { return to_rows(self.coefficients().noise); },
          nb::sig("def noise(self) -> numpy.typing.NDArray[numpy.float64]"),
          "Rows of frequency, width, attack level and decay, and tail level and decay.")
      .def_prop_ro(
          "contact_time", [](const Material& self) { return self.coefficients().contact_time; },
          "In seconds, at 1 m/s.")
      .def_prop_ro(
          "friction", [](const Material& self) { return self.coefficients().friction; },
          "Coulomb's coefficient.")
      .def(
          "__eq__", [](const Material& self, const Material& other) { return self == other; },
          nb::is_operator(), nb::sig("def __eq__(self, other: object, /) -> bool"))
      .def("__hash__",
           [](const Material& self) {
             return std::hash<double>()(self.coefficients().contact_time);
           })
      .def(
          "__reduce__",
          [](nb::pointer_and_handle<Material> self) {
            return pickled(self.h, nb::cast(self.p->to_json()));
          },
          nb::sig(reduce_signature))
      .def("__setstate__",
           [](Material* self, const std::string& json) {
             new (self) Material(Material::from_json(json));
           })
      .def("__repr__", [](const Material& self) {
        return fmt::format("<abreast.signal.Material of {} modes and {} bands of noise>",
                           self.coefficients().modes.size(), self.coefficients().noise.size());
      });
}

void make_mixer(PythonMixer* self, const Arguments& arguments) {
  signal::MixerOptions options;
  options.fs = arguments["fs"].double_or(options.fs);
  options.voices = arguments["voices"].int_or(options.voices);
  new (self) PythonMixer(signal::Mixer(options));
}

void strike(PythonMixer& self, const Arguments& arguments) {
  const Argument material = arguments["material"];
  if (!nb::isinstance<Material>(material.value)) material.refuse(ErrorKind::type, "a Material");
  const signal::Collision collision = to_collision(arguments);
  const Index delay = arguments["delay"].given() ? to_whole(arguments["delay"]) : 0;
  self.lend()->strike(nb::cast<const Material&>(material.value), collision, delay);
}

nb::object render_block(PythonMixer& self, const Arguments& arguments) {
  Call call = Call::on_default_stream();
  const Index samples = to_whole(arguments["samples"]);
  const Argument out = arguments["out"];
  const Outputs outputs = call.borrow_outputs(out, 1);
  const auto loan = self.lend();
  Array sound;
  call.run({.out = outputs},
           [&](const Execution& execution) { sound = loan->render(samples, execution); });
  return out.given() ? nb::borrow(out.value) : to_numpy(sound);
}

void bind_mixer(nb::module_& module) {
  auto type = bind_guarded<signal::Mixer>(
      module, "Mixer",
      "Adds up collisions as they happen, on the CPU.\n\nThe samples do not depend on the lengths "
      "of the blocks. It pickles, and calls from several\nthreads take turns.");
  def_method(type, "__init__",
             {"Mixer", {{"fs", real, "48000.0"}, {"voices", integer, "1024"}}, "None"},
             "Starts silent, with room for `voices` collisions at once.", make_mixer);
  def_method(
      type, "strike",
      {"strike", with_collision({{"material", "Material"}}, {"delay", integer, "0", true}), "None"},
      fmt::format("Starts a collision. If no voice is free, it takes the one that would end "
                  "first.\n\nArgs:\n    material: What is hit.{}\n"
                  "    delay: In samples, from the start of the next block.",
                  collision_doc),
      strike);
  def_method(
      type, "render",
      {"render",
       {{"samples", integer}, {"out", fmt::format("{} | None", float32_array), "None", true}},
       float32_array},
      "The next block, in `out` if that is given.", render_block);
  type.def_prop_ro(
          "fs", [](PythonMixer& self) { return self.lend()->options().fs; }, "The sample rate.")
      .def_prop_ro(
          "voices", [](PythonMixer& self) { return self.lend()->options().voices; },
          "How many collisions may sound at once.")
      .def_prop_ro(
          "active", [](PythonMixer& self) { return self.lend()->active(); },
          "How many sound, or wait for their delay.")
      .def_prop_ro(
          "stolen", [](PythonMixer& self) { return self.lend()->stolen(); },
          "How many have lost their voice to a later one.")
      .def(
          "__reduce__",
          [](nb::pointer_and_handle<PythonMixer> self) {
            const std::vector<std::byte> bytes = self.p->lend()->to_bytes();
            return pickled(self.h, nb::bytes(bytes.data(), bytes.size()));
          },
          nb::sig(reduce_signature))
      .def("__setstate__", [](PythonMixer* self, const nb::bytes& state) {
        new (self) PythonMixer(
            signal::Mixer::from_bytes({static_cast<const std::byte*>(state.data()), state.size()}));
      });
}

}  // namespace

void bind_impact(nb::module_& module) {
  def_function(module,
               {"find_hit",
                {numbers_parameter("recording"), {"fs", real}, stream_parameter()},
                "tuple[int, int]"},
               "The first sample of a recording's loudest hit, and the one after its last.\n\n"
               "A hit ends at the next one, in the background noise, or after 4 seconds.",
               find_hit);
  bind_material(module);
  bind_mixer(module);
}

}  // namespace abreast::python
