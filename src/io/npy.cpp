// Whole arrays in NumPy's .npy.
#include "io/codecs.hpp"
#include "io/npy_header.hpp"
#include "io/samples.hpp"

namespace abreast::io {
namespace {

/// Booleans and float16 are read as their bits.
DType stored_dtype(const NpyHeader& header) {
  if (header.code == "b1") return DType::uint8;
  if (header.code == "f2") return DType::uint16;
  if (const std::optional<DType> dtype = header.dtype()) return *dtype;
  fail(ErrorKind::io,
       "unsupported .npy type '{}'; it must be an integer, float, complex or boolean type",
       header.code);
}

Array from_column_major(const Array& stored) {
  Strides strides;
  std::int64_t stride = size_of(stored.dtype());
  for (const std::int64_t extent : stored.shape()) {
    strides.push_back(stride);
    stride *= extent;
  }
  return copy_to(View(stored.data(), stored.dtype(), stored.shape(), strides), Device::cpu());
}

}  // namespace

Array read_npy(const InputFile& file) {
  const NpyHeader header = read_npy_header(file);
  const DType dtype = stored_dtype(header);
  require_elements(file, header, dtype);

  Array array = allocate_within_limit(header.shape, dtype);
  file.read(header.end, bytes_of(array));
  if (header.is_big_endian) {
    const int number_bytes = size_of(dtype) / (is_complex(dtype) ? 2 : 1);
    copy_swapping_bytes(bytes_of(array), bytes_of(array), number_bytes);
  }
  if (header.is_column_major) array = from_column_major(array);
  return header.code == "f2" ? widen_float16(array) : array;
}

void write_npy(const OutputFile& file, const View& array) {
  write_npy_header(file, array.dtype(), array.shape());
  file.write(bytes_of(array));
}

}  // namespace abreast::io
