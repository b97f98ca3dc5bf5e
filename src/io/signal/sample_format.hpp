// Facts about sample formats, and the names that files give them.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "abreast/io/signal.hpp"

namespace abreast::io {

/// Narrow before wide, and signed before unsigned.
inline constexpr std::array all_sample_formats = {
    SampleFormat::int8,   SampleFormat::uint8,   SampleFormat::int16,  SampleFormat::uint16,
    SampleFormat::int24,  SampleFormat::int32,   SampleFormat::uint32, SampleFormat::int64,
    SampleFormat::uint64, SampleFormat::float32, SampleFormat::float64};

int size_of(SampleFormat format);
inline bool is_float(SampleFormat format) { return name(format).starts_with('f'); }
inline bool is_unsigned(SampleFormat format) { return name(format).starts_with('u'); }

/// The format of a type, or of each part of a complex one.
SampleFormat format_of(DType dtype);
/// The type that stores samples as they are, if there is one.
std::optional<DType> dtype_storing(SampleFormat format, bool is_complex);

/// Refuses what no signal has.
void require_valid(int channels, std::optional<double> fs);

/// How many real numbers make a frame.
inline std::int64_t numbers_per_frame(const SignalInfo& info) {
  return std::int64_t{info.channels} * (info.is_complex ? 2 : 1);
}
inline std::int64_t frame_bytes(const SignalInfo& info) {
  return numbers_per_frame(info) * size_of(info.sample_format);
}

/// Takes SigMF's names, such as "ci16_le", and those of raw files, such as "cs16" and "f32".
std::optional<RawType> find_raw_type(std::string_view text);
std::string sigmf_name(const RawType& datatype);

}  // namespace abreast::io
