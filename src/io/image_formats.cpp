#include "io/image_formats.hpp"

#include <fmt/format.h>
#include <strings.h>

#include <array>
#include <limits>

#include "core/fail.hpp"

namespace abreast::io {
namespace {

constexpr std::int64_t any_side = std::numeric_limits<std::int32_t>::max();
constexpr std::int64_t jpeg_side = 65500;
/// A row must fit in one chunk.
constexpr std::int64_t png_side = 1 << 27;

constexpr auto file_types = std::to_array<FileType>({
    {".png", ImageFormat::png, 2, "1234", png_side},
    {".jpg", ImageFormat::jpeg, 1, "13", jpeg_side, false},
    {".jpeg", ImageFormat::jpeg, 1, "13", jpeg_side, false},
    {".tif", ImageFormat::tiff, 0, "", any_side},
    {".tiff", ImageFormat::tiff, 0, "", any_side, false},
    {".bmp", ImageFormat::bmp, 1, "134", any_side},
    {".pnm", ImageFormat::pnm, 2, "13", any_side},
    {".pbm", ImageFormat::pnm, 1, "1", any_side, false},
    {".pgm", ImageFormat::pnm, 2, "1", any_side, false},
    {".ppm", ImageFormat::pnm, 2, "13", any_side, false},
    {".npy", ImageFormat::npy, 0, "", std::numeric_limits<std::int64_t>::max()},
});

const FileType* find_file_type(const std::filesystem::path& path) {
  const std::string extension = path.extension();
  for (const FileType& type : file_types) {
    if (::strcasecmp(std::string(type.extension).c_str(), extension.c_str()) == 0) return &type;
  }
  return nullptr;
}

template <class Predicate>
std::string extensions_where(Predicate chosen) {
  std::vector<std::string_view> extensions;
  for (const FileType& type : file_types) {
    if (chosen(type)) extensions.push_back(type.extension);
  }
  const std::string_view last = extensions.back();
  extensions.pop_back();
  return fmt::format("{}{}{}", fmt::join(extensions, ", "), extensions.empty() ? "" : " or ", last);
}

/// What `type` cannot hold of `image`.
std::optional<Error> obstacle(const FileType& type, const View& image) {
  if (type.format == ImageFormat::npy) return {};
  const Shape& shape = image.shape();
  if (image.rank() < 2 || image.rank() > 3 || image.size() == 0) {
    return Error(ErrorKind::value, "an array of shape " + shape.str());
  }
  const bool dtype_fits = (type.sample_bytes == 0 && !is_complex(image.dtype())) ||
                          image.dtype() == DType::uint8 ||
                          (type.sample_bytes == 2 && image.dtype() == DType::uint16);
  if (!dtype_fits) return Error(ErrorKind::type, fmt::format("{} values", name(image.dtype())));

  const std::int64_t channels = image.rank() == 2 ? 1 : shape[2];
  const bool channels_fit =
      type.channel_counts.empty()
          ? channels <= std::numeric_limits<std::uint16_t>::max()
          : channels <= 4 &&
                type.channel_counts.find(static_cast<char>('0' + channels)) != std::string::npos;
  if (!channels_fit) {
    switch (channels) {
      case 2: return Error(ErrorKind::value, "2 channels (grey and alpha)");
      case 4: return Error(ErrorKind::value, "4 channels (RGB and alpha)");
      default: return Error(ErrorKind::value, fmt::format("{} channels", channels));
    }
  }
  // A BMP header gives the size of the file, padding included, in 32 bits.
  const bool too_many_bytes =
      type.format == ImageFormat::bmp &&
      image.bytes() + 3 * shape[0] + 2048 > std::numeric_limits<std::uint32_t>::max();
  if (std::max(shape[0], shape[1]) > type.max_side || too_many_bytes) {
    return Error(ErrorKind::value, fmt::format("{} x {} pixels", shape[1], shape[0]));
  }
  return {};
}

}  // namespace

std::optional<ImageFormat> image_format_for(const std::filesystem::path& path) {
  const FileType* type = find_file_type(path);
  return type != nullptr ? std::optional(type->format) : std::nullopt;
}

const FileType& file_type_for(const std::filesystem::path& path) {
  const FileType* type = find_file_type(path);
  if (type == nullptr) {
    fail(ErrorKind::value, "the name must end in {}",
         extensions_where([](const FileType&) { return true; }));
  }
  return *type;
}

void require_holds(const FileType& type, const View& image) {
  if (const std::optional<Error> error = obstacle(type, image)) {
    fail(error->kind(), "a {} file cannot hold {}; use {}", type.extension, error->what(),
         extensions_where(
             [&](const FileType& other) { return other.suggested && !obstacle(other, image); }));
  }
}

}  // namespace abreast::io
