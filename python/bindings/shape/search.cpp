// `find` and `draw_matches`.
#include <fmt/format.h>

#include "bindings/call.hpp"
#include "bindings/function.hpp"
#include "bindings/shape/parts.hpp"

namespace abreast::python {
namespace {

using shape::Match;
using shape::Model;

bool is_list(nb::handle value) {
  return nb::isinstance<nb::list>(value) || nb::isinstance<nb::tuple>(value);
}

/// Copies of one object of a bound class, or of a sequence of them.
template <class T>
std::vector<T> to_vector(const Argument& argument, std::string_view allowed) {
  if (nb::isinstance<T>(argument.value)) return {nb::cast<T>(argument.value)};
  const nb::object items = argument.items();
  if (!items.is_valid()) argument.refuse(ErrorKind::type, allowed);
  std::vector<T> values;
  for (const nb::handle item : items) {
    if (!nb::isinstance<T>(item)) argument.refuse(ErrorKind::type, allowed);
    values.push_back(nb::cast<T>(item));
  }
  return values;
}

std::vector<Model> to_models(const Argument& argument) {
  return to_vector<Model>(argument, "a Model or a list of them");
}

shape::FindOptions find_options(const Arguments& arguments) {
  shape::FindOptions options;
  options.min_score = arguments["min_score"].double_or(options.min_score);
  options.max_overlap = arguments["max_overlap"].double_or(options.max_overlap);
  options.channel_axis = arguments["channel_axis"].int_or(options.channel_axis);
  if (const Argument count = arguments["max_matches"]; count.given()) {
    options.max_matches = count.to_int("an integer or None");
  }
  if (const Argument region = arguments["region"]; region.given()) {
    constexpr std::string_view allowed = "four integers (x, y, width, height)";
    const nb::object items = region.items(4, allowed);
    const auto item = [&](int index) { return region.with(items[index]).to_int64(allowed); };
    options.region = {item(0), item(1), item(2), item(3)};
  }
  return options;
}

bool is_batch(const View& array, int channel_axis) {
  constexpr int max_channels = 4;
  return array.rank() == 4 ||
         (array.rank() == 3 && channel_axis == -1 && array.shape()[2] > max_channels);
}

/// The scenes of a batch. `channel_axis` becomes that of one scene.
std::vector<View> unstacked(const View& batch, const Argument& argument, int& channel_axis) {
  if (channel_axis < -batch.rank() || channel_axis >= batch.rank()) {
    argument.refuse(ErrorKind::value, "from -4 to 3 for a batch");
  }
  if (channel_axis < -1) channel_axis += batch.rank();
  const int item_axis = channel_axis == 0 ? 1 : 0;
  if (channel_axis > 0) --channel_axis;

  Shape shape;
  Strides strides;
  for (int axis = 0; axis < batch.rank(); ++axis) {
    if (axis == item_axis) continue;
    shape.push_back(batch.shape()[axis]);
    strides.push_back(batch.strides()[axis]);
  }
  std::vector<View> scenes;
  scenes.reserve(batch.shape()[item_axis]);
  const auto* first = static_cast<const std::byte*>(batch.data());
  for (std::int64_t item = 0; item < batch.shape()[item_axis]; ++item) {
    scenes.emplace_back(first + item * batch.strides()[item_axis], batch.dtype(), shape, strides,
                        batch.device());
  }
  return scenes;
}

nb::list to_list(const shape::Matches& matches) {
  nb::list list;
  for (const Match& match : matches) list.append(nb::cast(match, nb::rv_policy::copy));
  return list;
}

nb::object search(std::span<const Model> models, const Arguments& arguments) {
  shape::FindOptions options = find_options(arguments);
  const Execution where = {.device = arguments["device"].device_or_auto()};
  Call call(arguments["stream"]);
  const Argument scene = arguments["scene"];
  const auto borrow = [&](nb::handle array) {
    return call.borrow({scene.with(array), Access::read, image_dtypes});
  };

  std::vector<View> scenes;
  if (is_list(scene.value)) {
    for (const nb::handle item : scene.items()) scenes.push_back(borrow(item));
  } else if (const View array = borrow(scene.value); is_batch(array, options.channel_axis)) {
    scenes = unstacked(array, arguments["channel_axis"], options.channel_axis);
  } else {
    shape::Matches matches;
    call.run(where, [&](const Execution& execution) {
      matches = shape::find(models, array, options, execution);
    });
    return to_list(matches);
  }

  std::vector<shape::Matches> found;
  call.run(where, [&](const Execution& execution) {
    found = shape::find_batch(models, scenes, options, execution);
  });
  nb::list lists;
  for (const shape::Matches& matches : found) lists.append(to_list(matches));
  return lists;
}

nb::object find_one(const Model& self, const Arguments& arguments) {
  return search(std::array{self}, arguments);  // A copy, as another thread may set the origin.
}

nb::object find_several(const Arguments& arguments) {
  return search(to_models(arguments["models"]), arguments);
}

nb::object draw_matches(const Arguments& arguments) {
  const std::vector<Model> models = to_models(arguments["models"]);
  const shape::Matches matches = to_vector<Match>(arguments["matches"], "a list of Match");
  const int channel_axis = arguments["channel_axis"].int_or(-1);
  Call call = Call::on_default_stream();
  const View scene = call.borrow({arguments["scene"], Access::read, image_dtypes});
  Array picture;
  call.run({}, [&](const Execution& /*execution*/) {
    picture = shape::draw_matches(models, scene, matches, channel_axis);
  });
  return to_numpy(picture);
}

constexpr const char* search_doc = R"(
    scene: (H, W) or (H, W, C); uint8, uint16 or float32. Several scenes give a list for each:
        a list or tuple of them, (N, H, W, C), or (N, H, W) if W is more than 4.
    min_score: The least score of a match. Hiding a share of a part lowers its score as much.
    max_matches: The most matches in a scene; by default all.
    max_overlap: A match is dropped if a better one covers more than this share of the smaller part.
    region: (x, y, width, height), in which the origin must land.
    channel_axis: The position of C, such as 0 for (C, H, W) and 1 for (N, C, H, W).
    device: Where to compute: "auto", "cpu", "cuda" or "cuda:N". The call waits for the result.
    stream: The CUDA stream to work on; by default the current one of the scene's framework.)";

}  // namespace

void bind_search(nb::module_& module, nb::class_<Model>& model) {
  const Parameter models = {"models", "Model | collections.abc.Sequence[Model]"};
  const Parameter channel_axis = {"channel_axis", "abreast.typing.Integer", "-1", true};
  std::vector<Parameter> parameters = {
      {"scene",
       "abreast.typing.SupportsDLPack | collections.abc.Sequence[abreast.typing.SupportsDLPack]"},
      {"min_score", "abreast.typing.Real", "0.7"},
      {"max_matches", "abreast.typing.Integer | None", "None"},
      {"max_overlap", "abreast.typing.Real", "0.5"},
      {"region", "abreast.typing.Region | None", "None"},
      channel_axis,
      device_parameter(),
      stream_parameter()};
  // An array's type does not tell whether it is a batch, whose items are lists.
  const std::string returns = "list[Match | typing.Any]";
  def_method(model, "find", {"find", parameters, returns},
             fmt::format("The matches of the part in a scene, best first.\n\nArgs:{}", search_doc),
             find_one);

  parameters.insert(parameters.begin(), models);
  def_function(module, {"find", parameters, returns},
               fmt::format(R"(The matches of several parts, best first, from one search.

Args:
    models: `Match.model` is an index into these. Where parts overlap, the better match stays.{})",
                           search_doc),
               find_several);

  def_function(module,
               {"draw_matches",
                {models,
                 {"scene", "abreast.typing.SupportsDLPack"},
                 {"matches", "Match | collections.abc.Sequence[Match]"},
                 channel_axis},
                "numpy.typing.NDArray[numpy.uint8]"},
               "An RGB picture of one scene, with the edges and origin of each match.\n\n"
               "Each match has a colour, or each model if there are several. uint16 and float32\n"
               "scenes are stretched to 8 bits.",
               draw_matches);
}

}  // namespace abreast::python
