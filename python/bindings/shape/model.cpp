// A Python `Model` is assigned to when its origin is set, so work without the GIL uses a copy.
#include <fmt/format.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include "bindings/shape/training.hpp"

namespace abreast::python {
namespace {

using shape::Model;

void train(Model* self, const Arguments& arguments) {
  Call call(arguments["stream"]);
  const Training training(arguments, call);
  std::optional<Model> model;
  call.run({}, [&](const Execution& execution) {
    model.emplace(training.image, training.options, execution.stream);
  });
  new (self) Model(*model);
}

nb::object edges(const Model& self, const Arguments& arguments) {
  static_assert(sizeof(shape::Edge) == 4 * sizeof(float));
  const std::vector<shape::Edge> points = self.edges(arguments["level"].int_or(0));
  const Shape shape = {std::ssize(points), 4};
  const View rows(points.data(), DType::float32, shape, contiguous_strides(shape, DType::float32));
  return to_numpy(copy_to(rows, Device::cpu()));
}

nb::object draw(const Model& self, const Arguments& arguments) {
  const int level = arguments["level"].int_or(0);
  Array picture;
  without_gil([&, model = self] { picture = model.draw(level); });
  return to_numpy(picture);
}

void save(const Model& self, const Arguments& arguments) {
  without_gil([model = self, path = arguments["path"].to_path()] { model.save(path); });
}

Model load(nb::handle path_object) {
  const std::filesystem::path path = Argument{"load", "path", path_object}.to_path();
  std::optional<Model> model;
  without_gil([&] { model = Model::load(path); });
  return *model;
}

nb::tuple reduce(nb::pointer_and_handle<Model> self) {
  const std::vector<std::byte> bytes = self.p->to_bytes();
  return pickled(self.h, nb::bytes(bytes.data(), bytes.size()));
}

void restore(Model* self, const nb::bytes& state) {
  new (self) Model(Model::from_bytes({static_cast<const std::byte*>(state.data()), state.size()}));
}

std::string describe(const Model& self) {
  return fmt::format(
      "<abreast.shape.Model of {} x {} pixels: {} edge points, angle_range=({:g}, {:g}), "
      "scale_range=({:g}, {:g}), polarity='{}'>",
      self.width(), self.height(), self.edges().size(), self.angle_range().low,
      self.angle_range().high, self.scale_range().low, self.scale_range().high,
      name(self.polarity()));
}

template <class Pair>
auto as_tuple(Pair (Model::*property)() const) {
  return [property](const Model& self) {
    const auto [first, second] = (self.*property)();
    return std::pair(first, second);
  };
}

void bind_properties(nb::class_<Model>& type) {
  type.def_prop_ro("width", &Model::width, "Of the template.")
      .def_prop_ro("height", &Model::height, "Of the template.")
      .def_prop_ro("angle_range", as_tuple(&Model::angle_range), "In degrees.")
      .def_prop_ro("scale_range", as_tuple(&Model::scale_range))
      .def_prop_ro(
          "polarity", [](const Model& self) { return name(self.polarity()); },
          nb::sig("def polarity(self) -> abreast.typing.Polarity"))
      .def_prop_rw(
          "origin", as_tuple(&Model::origin),
          [](Model& self, nb::handle origin) {
            self = self.with_origin(to_point({"Model", "origin", origin}));
          },
          nb::for_setter(nb::arg("origin").none()),
          nb::for_setter(nb::sig("def origin(self, origin: abreast.typing.RealPair, /) -> None")),
          nb::for_getter("The point (x, y) of the template whose place a match reports. Setting it "
                         "does not affect searches that have begun."))
      .def_prop_ro("contrast", &Model::contrast,
                   "The least step that made an edge of the template.")
      .def_prop_ro("min_contrast", &Model::min_contrast, "The least step that counts in a scene.")
      .def_prop_ro("levels", &Model::levels, "The depth of the pyramid.")
      .def_prop_ro("angle_step", &Model::angle_step, "At full resolution, in degrees.")
      .def_prop_ro("scale_step", &Model::scale_step, "At full resolution.");
}

}  // namespace

nb::class_<Model> bind_model(nb::module_& module) {
  nb::class_<Model> type(module, "Model",
                         "A part's edges at several resolutions. Threads may share it, it pickles, "
                         "and its properties give the options in force, whether given or chosen.");
  std::vector<Parameter> parameters = training_parameters();
  parameters.push_back(stream_parameter());
  def_method(type, "__init__", {"Model", parameters, "None"},
             fmt::format(R"(Trains a model, on the CPU wherever the template lives.

Args:{}
    stream: The CUDA stream on which to read a template that is on a GPU.)",
                         training_doc),
             train);
  bind_properties(type);

  const Parameter level = {"level", "abreast.typing.Integer", "0"};
  def_method(type, "edges", {"edges", {level}, "numpy.typing.NDArray[numpy.float32]"},
             "The points in use at one level of the pyramid; 0 is full resolution.\n\n"
             "Each row is (x, y, dx, dy): a place in the template, and the unit vector towards\n"
             "the brighter side.",
             edges);
  def_method(type, "draw", {"draw", {level}, "numpy.typing.NDArray[numpy.uint8]"},
             "An RGB picture of the template, with the edges of one level and the origin.", draw);
  def_method(type, "save", {"save", {{"path", "abreast.typing.PathLike"}}, "None"},
             "Writes a .shape file. An existing file is replaced only once the new one is whole.",
             save);

  constexpr const char* load_signature = "def load(path: abreast.typing.PathLike) -> Model";
  constexpr const char* load_doc = "Reads a model that `save` or `abreast shape train` wrote.";
  type.def_static("load", load, nb::arg("path").none(), nb::sig(load_signature), load_doc);
  module.def("load", load, nb::arg("path").none(), nb::sig(load_signature), load_doc);

  type.def("__reduce__", reduce, nb::sig("def __reduce__(self) -> tuple[typing.Any, ...]"))
      .def("__setstate__", restore)
      .def("__repr__", describe);
  return type;
}

}  // namespace abreast::python
