#include "io/signal/sample_format.hpp"

#include <cmath>

#include "core/names.hpp"

namespace abreast::io {
namespace {

// In the order of the enumerators.
constexpr auto format_names =
    std::to_array<std::string_view>({"uint8", "int8", "uint16", "int16", "int24", "uint32", "int32",
                                     "uint64", "int64", "float32", "float64"});
constexpr std::array format_sizes = {1, 1, 2, 2, 3, 4, 4, 8, 8, 4, 8};

/// "i16", "f32" and so on.
std::string short_name(SampleFormat format) {
  return fmt::format("{}{}", name(format)[0], 8 * size_of(format));
}

}  // namespace

SampleFormat parse_sample_format(std::string_view name) {
  return parse_name<SampleFormat>("sample_format", name, format_names);
}

std::string_view name(SampleFormat format) { return format_names.at(static_cast<int>(format)); }

int size_of(SampleFormat format) { return format_sizes.at(static_cast<int>(format)); }

SampleFormat format_of(DType dtype) {
  if (dtype == DType::complex64) return SampleFormat::float32;
  if (dtype == DType::complex128) return SampleFormat::float64;
  return parse_sample_format(name(dtype));
}

std::optional<DType> dtype_storing(SampleFormat format, bool is_complex) {
  for (int index = 0; index <= static_cast<int>(DType::complex128); ++index) {
    const auto dtype = static_cast<DType>(index);
    if (format_of(dtype) == format && abreast::is_complex(dtype) == is_complex) return dtype;
  }
  return {};
}

DType SignalInfo::dtype() const {
  const bool is_single = sample_format == SampleFormat::float32 || size_of(sample_format) < 4;
  if (is_complex) return is_single ? DType::complex64 : DType::complex128;
  return is_single ? DType::float32 : DType::float64;
}

void require_valid(int channels, std::optional<double> fs) {
  if (fs && !(*fs > 0 && std::isfinite(*fs))) {
    fail(ErrorKind::value, "fs is {}; it must be finite and above 0", *fs);
  }
  if (channels < 1 || channels > max_channels) {
    fail(ErrorKind::value, "channels is {}; allowed are 1 to {}", channels, max_channels);
  }
}

std::optional<RawType> find_raw_type(std::string_view text) {
  RawType datatype = {.is_complex = text.starts_with('c'), .is_big_endian = text.ends_with("_be")};
  if (datatype.is_complex || text.starts_with('r')) text.remove_prefix(1);
  if (datatype.is_big_endian || text.ends_with("_le")) text.remove_suffix(3);
  std::string code(text);
  if (code.starts_with('s')) code[0] = 'i';
  for (const SampleFormat format : all_sample_formats) {
    datatype.format = format;
    if (code == short_name(format)) return datatype;
  }
  return {};
}

RawType parse_raw_type(std::string_view name) {
  if (const std::optional<RawType> type = find_raw_type(name)) return *type;
  fail(ErrorKind::value,
       "raw is '{}'; allowed are types such as cu8, cs8, cs16, cf32, cf64, s16, f32 and ci16_be",
       name);
}

std::string sigmf_name(const RawType& datatype) {
  const std::string_view order = datatype.is_big_endian ? "_be" : "_le";
  return fmt::format("{}{}{}", datatype.is_complex ? 'c' : 'r', short_name(datatype.format),
                     size_of(datatype.format) == 1 ? "" : order);
}

}  // namespace abreast::io
