#include "core/fail.hpp"
#include "core/file/errors.hpp"
#include "io/codecs.hpp"
#include "io/npy_header.hpp"

namespace abreast::io {
namespace {

using namespace std::string_view_literals;

bool is_tiff(std::string_view head) {
  return head.starts_with("II*\0"sv) || head.starts_with("MM\0*"sv) ||
         head.starts_with("II+\0"sv) || head.starts_with("MM\0+"sv);
}

Array read_only_page(const InputFile& file, std::string_view head) {
  if (head.starts_with("\x89PNG")) return read_png(file);
  if (head.starts_with("\xFF\xD8\xFF")) return read_jpeg(file);
  if (head.starts_with("BM")) return read_bmp(file);
  if (head.starts_with(npy_magic)) return read_npy(file);
  if (is_pnm(head)) return read_pnm(file);
  if (head.empty()) fail(ErrorKind::io, "the file is empty");
  fail(ErrorKind::io, "is not a PNG, JPEG, TIFF, BMP, PNM or .npy file");
}

std::vector<Array> read(const std::filesystem::path& path, std::optional<int> only_page) {
  return naming_file("read_image", path, [&]() -> std::vector<Array> {
    const int page = only_page.value_or(0);
    if (page < 0) fail(ErrorKind::value, "page is {}; it must be 0 or more", page);
    const InputFile file(path);
    const Array head = file.head(8);
    if (is_tiff(text_of(bytes_of(head)))) return read_tiff(file, only_page);
    if (page > 0) fail(ErrorKind::value, "page is {}, but the file has only page 0", page);
    return {read_only_page(file, text_of(bytes_of(head)))};
  });
}

}  // namespace

Array read_image(const std::filesystem::path& path, const ReadOptions& options) {
  return read(path, options.page).front();
}

std::vector<Array> read_pages(const std::filesystem::path& path) { return read(path, {}); }

}  // namespace abreast::io
