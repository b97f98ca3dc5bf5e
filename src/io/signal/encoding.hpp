// Between the numbers that a file stores and floating point.
#pragma once

#include "abreast/io/signal.hpp"
#include "core/file/bytes.hpp"

namespace abreast::io {

/// Little-endian numbers.
struct Encoding {
  SampleFormat format = SampleFormat::float32;
  bool is_count = false;  ///< An integer stands for itself, not for a fraction of full scale.
};

/// `target` is a host array of floats or complex floats, without gaps.
void decode(Bytes stored, Encoding encoding, const MutableView& target);

/// The same for numbers in any `format` that count the steps of the integer format `full_scale`.
void decode_counts(Bytes stored, SampleFormat format, SampleFormat full_scale,
                   const MutableView& target);

/// How many of the numbers are infinite or NaN.
std::int64_t count_not_finite(Bytes stored, SampleFormat format);

struct Encoded {
  std::int64_t clipped = 0;
  /// The index of the first NaN that met an integer format. The result is then of no use.
  std::optional<std::int64_t> first_nan = {};
};

/// Rounds to nearest, ties to even, and saturates. `source` is as `decode`'s target.
Encoded encode(const View& source, Encoding encoding, MutableBytes stored);

}  // namespace abreast::io
