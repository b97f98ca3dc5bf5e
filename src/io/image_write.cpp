#include "core/fail.hpp"
#include "core/file/errors.hpp"
#include "io/codecs.hpp"
#include "io/image_formats.hpp"
#include "io/samples.hpp"

namespace abreast::io {
namespace {

void append_images_of_batch(std::vector<View>& images, const View& batch) {
  const Shape shape(std::span(batch.shape().begin() + 1, batch.shape().end()));
  const Strides strides(std::span(batch.strides().begin() + 1, batch.strides().end()));
  for (std::int64_t n = 0; n < batch.shape()[0]; ++n) {
    images.emplace_back(static_cast<const char*>(batch.data()) + n * batch.strides()[0],
                        batch.dtype(), shape, strides, batch.device());
  }
}

void write(const std::filesystem::path& path, std::span<const View> pages,
           const WriteOptions& options) {
  const FileType& type = file_type_for(path);
  if (options.quality < 1 || options.quality > 100) {
    fail(ErrorKind::value, "quality is {}; it must be from 1 to 100", options.quality);
  }
  if (pages.empty()) fail(ErrorKind::value, "there are no pages to write");

  std::vector<View> images;
  for (const View& page : pages) {
    if (page.rank() == 4 && page.size() > 0 && type.format != ImageFormat::npy) {
      append_images_of_batch(images, page);
    } else {
      images.push_back(page);
    }
  }
  if (images.size() > 1 && type.format != ImageFormat::tiff) {
    fail(ErrorKind::value, "a {} file cannot hold {} pages; use .tif", type.extension,
         images.size());
  }
  std::vector<Array> packed;
  for (const View& image : images) {
    require_holds(type, image);
    packed.push_back(packed_on_host(image));
  }

  OutputFile file(path);
  switch (type.format) {
    case ImageFormat::png: write_png(file, packed[0]); break;
    case ImageFormat::jpeg: write_jpeg(file, packed[0], options.quality); break;
    case ImageFormat::tiff: write_tiff(file, packed); break;
    case ImageFormat::bmp: write_bmp(file, packed[0]); break;
    case ImageFormat::pnm: write_pnm(file, packed[0], type.extension); break;
    case ImageFormat::npy: write_npy(file, packed[0]); break;
  }
  file.commit();
}

}  // namespace

void write_pages(const std::filesystem::path& path, std::span<const View> pages,
                 const WriteOptions& options) {
  naming_file("write_image", path, [&] { write(path, pages, options); });
}

void write_image(const std::filesystem::path& path, const View& image,
                 const WriteOptions& options) {
  write_pages(path, std::span(&image, 1), options);
}

}  // namespace abreast::io
