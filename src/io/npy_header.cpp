#include "io/npy_header.hpp"

#include <fmt/core.h>

#include <array>
#include <charconv>

#include "io/samples.hpp"

namespace abreast::io {
namespace {

constexpr std::int64_t max_header_bytes = 64 << 10;
constexpr std::array all_dtypes = {DType::uint8,   DType::int8,      DType::uint16,
                                   DType::int16,   DType::uint32,    DType::int32,
                                   DType::uint64,  DType::int64,     DType::float32,
                                   DType::float64, DType::complex64, DType::complex128};

/// "u1", "f4" and so on.
std::string type_code(DType dtype) { return fmt::format("{}{}", name(dtype)[0], size_of(dtype)); }

[[noreturn]] void fail_damaged(std::string_view part) {
  fail(ErrorKind::io, "damaged .npy file: the header has no valid {}", part);
}

std::string_view skip_any(std::string_view text, std::string_view characters) {
  return text.substr(std::min(text.find_first_not_of(characters), text.size()));
}

/// The text from the value of `key` onwards.
std::string_view value_of(std::string_view dictionary, std::string_view key) {
  const std::size_t at = dictionary.find(key);
  if (at == std::string_view::npos) fail_damaged(key);
  return skip_any(dictionary.substr(at + key.size()), "'\": ");
}

Shape parse_shape(std::string_view text) {
  if (!text.starts_with('(')) fail_damaged("shape");
  Shape shape;
  // Python 2 wrote an L after each number.
  for (text.remove_prefix(1); !(text = skip_any(text, "L, ")).starts_with(')');) {
    std::int64_t extent = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), extent);
    if (error != std::errc() || extent < 0) fail_damaged("shape");
    if (shape.size() == Shape::max_rank) {
      fail(ErrorKind::io, "unsupported .npy file: more than {} axes", Shape::max_rank);
    }
    shape.push_back(extent);
    text.remove_prefix(end - text.data());
  }
  return shape;
}

}  // namespace

NpyHeader read_npy_header(const InputFile& file) {
  const Array first_bytes = file.head(max_header_bytes);
  const Bytes head = bytes_of(first_bytes);
  if (head.size() < 12) fail_truncated();
  const int version = head[npy_magic.size()];
  if (version < 1 || version > 3) fail(ErrorKind::io, "unsupported .npy version {}", version);
  const std::size_t start = version == 1 ? 10 : 12;
  const std::size_t size = load_little_endian(head.subspan(8, start - 8));
  if (start + size > max_header_bytes) fail_damaged("length");
  if (start + size > head.size()) fail_truncated();
  const std::string_view dictionary = text_of(head.subspan(start, size));

  const std::string_view type = value_of(dictionary, "descr");
  const std::string_view code = skip_any(type, "<>|=");
  const std::string_view order = value_of(dictionary, "fortran_order");
  if (!order.starts_with("True") && !order.starts_with("False")) fail_damaged("fortran_order");
  return {.code = std::string(code.starts_with('[')
                                  ? "record"
                                  : code.substr(0, code.find_first_of("'\"")).substr(0, 20)),
          .is_big_endian = type.starts_with('>'),
          .is_column_major = order.starts_with("True"),
          .shape = parse_shape(value_of(dictionary, "shape")),
          .end = static_cast<std::int64_t>(start + size)};
}

std::optional<DType> NpyHeader::dtype() const {
  for (const DType type : all_dtypes) {
    if (code == type_code(type)) return type;
  }
  return {};
}

void require_elements(const InputFile& file, const NpyHeader& header, DType stored) {
  double bytes = size_of(stored);
  for (const std::int64_t extent : header.shape) bytes *= static_cast<double>(extent);
  require_stored(bytes, file.size() - header.end);
}

void write_npy_header(const OutputFile& file, DType dtype, const Shape& shape,
                      bool is_column_major) {
  std::string dictionary = fmt::format("{{'descr': '{}{}', 'fortran_order': {}, 'shape': {}, }}",
                                       size_of(dtype) == 1 ? '|' : '<', type_code(dtype),
                                       is_column_major ? "True" : "False", shape.str());
  std::vector<std::uint8_t> start(npy_magic.begin(), npy_magic.end());
  append_little_endian(start, 1, 2);  // Version 1.0.
  // The elements start at a multiple of 64 bytes.
  dictionary.append(63 - (start.size() + 2 + dictionary.size()) % 64, ' ').push_back('\n');
  append_little_endian(start, dictionary.size(), 2);
  file.write(start);
  file.write(bytes_of(dictionary));
}

}  // namespace abreast::io
