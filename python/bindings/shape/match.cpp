#include <fmt/format.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>

#include "bindings/frameworks/framework.hpp"
#include "bindings/shape/parts.hpp"

namespace abreast::python {
namespace {

using shape::Match;
using State = std::tuple<double, double, double, double, double, decltype(Match::transform), int>;

State state_of(const Match& match) {
  return {match.x, match.y, match.angle, match.scale, match.score, match.transform, match.model};
}

void restore(Match* self, const State& state) {
  new (self) Match(std::make_from_tuple<Match>(state));
}

nb::object transform_of(const Match& match) {
  return to_numpy(copy_to(View(match.transform[0].data(), {2, 3}), Device::cpu()));
}

std::string describe(const Match& match) {
  return fmt::format(
      "Match(x={:.3f}, y={:.3f}, angle={:.3f}, scale={:.4f}, score={:.3f}, model={})", match.x,
      match.y, match.angle, match.scale, match.score, match.model);
}

}  // namespace

void bind_match(nb::module_& module) {
  nb::class_<Match>(module, "Match", "A place where a part was found.")
      .def_ro("x", &Match::x, "Where the model's origin lands, in pixels to the right.")
      .def_ro("y", &Match::y, "Where the model's origin lands, in pixels down.")
      .def_ro("angle", &Match::angle, "Degrees, counter-clockwise as displayed, in [-180, 180).")
      .def_ro("scale", &Match::scale, "The part's size over that in the template.")
      .def_ro("score", &Match::score, "How well the directions of the edges agree; at most 1.")
      .def_ro("model", &Match::model, "The model's index, in a search for several.")
      .def_prop_ro("transform", transform_of,
                   nb::sig("def transform(self) -> numpy.typing.NDArray[numpy.float64]"),
                   "A new (2, 3) array that maps (x, y, 1) of the template to the scene.")
      .def(
          "__eq__", [](const Match& self, const Match& other) { return self == other; },
          nb::is_operator(), nb::sig("def __eq__(self, other: object, /) -> bool"))
      .def("__hash__",
           [](const Match& self) { return nb::hash(nb::make_tuple(self.x, self.y, self.angle)); })
      .def("__repr__", describe)
      .def(
          "__reduce__",
          [](nb::pointer_and_handle<Match> self) {
            return pickled(self.h, nb::cast(state_of(*self.p)));
          },
          nb::sig("def __reduce__(self) -> tuple[typing.Any, ...]"))
      .def("__setstate__", restore);
}

}  // namespace abreast::python
