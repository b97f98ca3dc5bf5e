#include "cli/image_files.hpp"

#include "abreast/io.hpp"
#include "cli/errors.hpp"
#include "cli/termination.hpp"

namespace abreast::cli {

const FileKind image_files = {
    [](const std::filesystem::path& path) { return io::image_format_for(path).has_value(); },
    ".png, .jpg, .tif, .bmp, .pnm, .pbm, .pgm, .ppm or .npy"};

Option picture_option(std::string name, std::string help, std::filesystem::path& path) {
  return {std::move(name), "PICTURE", std::move(help), [&path](const std::string& text) {
            if (!image_files.has_known_extension(text)) {
              throw UsageError("'{}' must end in {}", text, image_files.extensions);
            }
            path = text;
          }};
}

void write_picture(const std::filesystem::path& path, std::span<const View> pages) {
  const WritingOutput writing;
  io::write_pages(path, pages);
}

}  // namespace abreast::cli
