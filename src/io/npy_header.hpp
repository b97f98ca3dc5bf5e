// NumPy's .npy: a Python dictionary that gives the type, order and shape, then the elements.
#pragma once

#include <optional>
#include <string>

#include "core/file/input_file.hpp"
#include "core/file/output_file.hpp"

namespace abreast::io {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

struct NpyHeader {
  std::string code;  ///< "u1", "f4" and so on.
  bool is_big_endian = false;
  bool is_column_major = false;
  Shape shape;
  std::int64_t end = 0;

  /// Nothing for a code that is no `DType`.
  std::optional<DType> dtype() const;
};

NpyHeader read_npy_header(const InputFile& file);

/// Refuses a file that is too short for its shape.
void require_elements(const InputFile& file, const NpyHeader& header, DType stored);

void write_npy_header(const OutputFile& file, DType dtype, const Shape& shape,
                      bool is_column_major = false);

}  // namespace abreast::io
