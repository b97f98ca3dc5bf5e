#include "abreast/io.hpp"

#include <vector>

#include "bindings/call.hpp"
#include "bindings/function.hpp"
#include "bindings/module.hpp"

namespace abreast::python {
namespace {

nb::object read_image(const Arguments& arguments) {
  const std::filesystem::path path = arguments[0].to_path();
  io::ReadOptions options;
  if (arguments[1].given()) options.page = arguments[1].to_int();
  Array image;
  without_gil([&] { image = io::read_image(path, options); });
  return to_numpy(image);
}

nb::object read_pages(const Arguments& arguments) {
  const std::filesystem::path path = arguments[0].to_path();
  std::vector<Array> pages;
  without_gil([&] { pages = io::read_pages(path); });
  nb::list images;
  for (const Array& page : pages) images.append(to_numpy(page));
  return images;
}

/// Borrows `images`, and calls `write(path, views, options)`.
template <class Write>
nb::object write_with(const Arguments& arguments, nb::handle images, Write write) {
  const std::filesystem::path path = arguments[0].to_path();
  io::WriteOptions options;
  if (arguments[2].given()) options.quality = arguments[2].to_int();
  Call call = Call::on_default_stream();
  std::vector<View> views;
  for (const nb::handle image : images) views.push_back(call.borrow({arguments[1].with(image)}));
  call.run({}, [&](const Execution& /*execution*/) { write(path, views, options); });
  return nb::none();
}

nb::object write_image(const Arguments& arguments) {
  return write_with(arguments, nb::make_tuple(arguments[1].value),
                    [](const auto& path, const auto& views, const auto& options) {
                      io::write_image(path, views.front(), options);
                    });
}

nb::object write_pages(const Arguments& arguments) {
  const nb::object pages = arguments[1].items();
  if (!pages.is_valid()) arguments[1].refuse(ErrorKind::type, "a list of arrays");
  return write_with(arguments, pages, io::write_pages);
}

}  // namespace

void bind_io(nb::module_ module) {
  const Parameter path = {"path", "abreast.typing.PathLike"};
  const Parameter page = {"page", "abreast.typing.Integer", "0", /*keyword_only=*/true};
  const Parameter quality = {"quality", "abreast.typing.Integer", "95", /*keyword_only=*/true};
  const std::string image = "numpy.typing.NDArray[typing.Any]";

  def_function(
      module, {"read_image", {path, page}, image},
      "Reads an image, upright and in the file's own type: (H, W) if grey, else (H, W, C)\n"
      "in RGB order. The content decides the format. `page` chooses a page of a TIFF.",
      read_image);
  def_function(module, {"read_pages", {path}, "list[" + image + "]"},
               "Reads every page of a file. Pages may differ in shape and type.", read_pages);
  def_function(module,
               {"write_image", {path, {"image", "abreast.typing.SupportsDLPack"}, quality}, "None"},
               "Writes an image in the format of the extension. An existing file is replaced only\n"
               "once the new one is whole. `quality`, from 1 to 100, applies to JPEG.",
               write_image);
  def_function(
      module,
      {"write_pages",
       {path, {"pages", "collections.abc.Sequence[abreast.typing.SupportsDLPack]"}, quality},
       "None"},
      "Writes several images as the pages of a TIFF, or one image in any format.", write_pages);
}

}  // namespace abreast::python
