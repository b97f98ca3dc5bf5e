#include "bindings/shape/training.hpp"

namespace abreast::python {
namespace {

template <class Pair>
Pair to_pair(const Argument& argument, std::string_view allowed) {
  const nb::object pair = argument.items(2, allowed);
  return {argument.with(pair[0]).to_double(allowed), argument.with(pair[1]).to_double(allowed)};
}

shape::Range to_range(const Argument& argument) {
  return to_pair<shape::Range>(argument, "a pair (low, high) of numbers");
}

std::optional<double> to_optional(const Argument& argument) {
  return argument.given() ? std::optional(argument.to_double("a number or None")) : std::nullopt;
}

}  // namespace

shape::Point to_point(const Argument& argument) {
  return to_pair<shape::Point>(argument, "a pair (x, y) of numbers");
}

std::vector<Parameter> training_parameters() {
  const auto chosen = [](std::string_view name, const std::string& type) {
    return Parameter{name, "abreast.typing." + type + " | None", "None", /*keyword_only=*/true};
  };
  return {{"template", "abreast.typing.SupportsDLPack"},
          {"mask", "abreast.typing.ArrayLike | numpy.typing.NDArray[numpy.bool_] | None", "None"},
          {"angle_range", "abreast.typing.RealPair", "(-180, 180)"},
          {"scale_range", "abreast.typing.RealPair", "(1, 1)"},
          {"polarity", "abreast.typing.Polarity", "'same'"},
          chosen("origin", "RealPair"),
          chosen("contrast", "Real"),
          chosen("min_contrast", "Real"),
          chosen("levels", "Integer"),
          chosen("angle_step", "Real"),
          chosen("scale_step", "Real"),
          {"channel_axis", "abreast.typing.Integer", "-1", /*keyword_only=*/true}};
}

const char* const training_doc = R"(
    template: A picture of the part: (H, W) or (H, W, C); uint8, uint16 or float32.
    mask: (H, W), of booleans or numbers, and not zero where edges count. By default the
        template's alpha.
    angle_range: The angles to search, in degrees. (170, 190) and (170, -170) both cross 180.
    scale_range: The scales to search.
    polarity: "same" as in the template, "either" if the whole part may be inverted, or "any" if
        each edge may be.
    origin: The point (x, y) of the template whose place a match reports. By default its centre.
    contrast: The least step in grey levels that makes an edge of the template. This and the next
        four are chosen from the template if they are None.
    min_contrast: The least step in grey levels that counts as an edge in a scene.
    levels: The depth of the pyramid. 1 searches every pose at full resolution.
    angle_step: The step of the search at full resolution, in degrees.
    scale_step: The same for scale.
    channel_axis: The position of C, such as 0 for (C, H, W).)";

Training::Training(const Arguments& arguments, Call& call)
    : image(call.borrow({arguments["template"], Access::read, image_dtypes})) {
  if (const Argument mask = arguments["mask"]; mask.given()) {
    options.mask =
        call.borrow({mask, Access::numbers, "bool, an integer type, float32 or float64"});
  }
  if (const Argument range = arguments["angle_range"]; range.given()) {
    options.angle_range = to_range(range);
  }
  if (const Argument range = arguments["scale_range"]; range.given()) {
    options.scale_range = to_range(range);
  }
  if (const Argument polarity = arguments["polarity"]; polarity.given()) {
    options.polarity = polarity.parse(shape::parse_polarity);
  }
  if (const Argument origin = arguments["origin"]; origin.given())
    options.origin = to_point(origin);
  if (const Argument levels = arguments["levels"]; levels.given()) options.levels = levels.to_int();
  options.contrast = to_optional(arguments["contrast"]);
  options.min_contrast = to_optional(arguments["min_contrast"]);
  options.angle_step = to_optional(arguments["angle_step"]);
  options.scale_step = to_optional(arguments["scale_step"]);
  options.channel_axis = arguments["channel_axis"].int_or(options.channel_axis);
}

}  // namespace abreast::python
