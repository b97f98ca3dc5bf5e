// Signal files: WAV, FLAC, SigMF, raw samples and NumPy's .npy, whole or in blocks.
//
// Samples are (frames, channels), in floating point. Integers in a file are fractions of full
// scale, from -1 to just under 1. A file that cannot be opened, understood or written is an `Error`
// of kind `io`.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "abreast/core.hpp"

namespace abreast::io {

/// The most that one call returns. Longer files are read in blocks.
inline constexpr std::int64_t max_signal_bytes = std::int64_t{16} << 30;
inline constexpr int max_channels = 1 << 20;

enum class SignalFormat { wav, flac, sigmf, raw, npy };

/// The format that the extension of `path` stands for, in upper or lower case.
std::optional<SignalFormat> signal_format_for(const std::filesystem::path& path);

/// The .sigmf-meta file of a recording, given either file of the pair, or their bare name if no
/// file has that. Other paths come back as they are.
std::filesystem::path main_file_of(const std::filesystem::path& path);

/// How a file stores a real number, or each part of a complex one.
enum class SampleFormat {
  uint8,
  int8,
  uint16,
  int16,
  int24,
  uint32,
  int32,
  uint64,
  int64,
  float32,
  float64
};

SampleFormat parse_sample_format(std::string_view name);
std::string_view name(SampleFormat format);

/// The type of samples that have no header.
struct RawType {
  SampleFormat format = SampleFormat::float32;
  bool is_complex = false;
  bool is_big_endian = false;
};

/// "cu8", "cs16", "cf32", "s16" and so on, or a SigMF datatype such as "ci16_be".
RawType parse_raw_type(std::string_view name);
/// The type that an extension such as .cs16 stands for.
std::optional<RawType> raw_type_for(const std::filesystem::path& path);

/// A part of a WAV file other than its format, tags and samples.
struct WavChunk {
  std::string id;
  std::vector<std::uint8_t> bytes;
};

/// What a file says beside its samples. A writer keeps what its format holds, and notes the rest.
struct SignalMetadata {
  /// Of WAV and FLAC: title, artist, album, comment, copyright, date, genre, software and so on.
  std::map<std::string, std::string> tags = {};
  std::optional<std::uint32_t> channel_mask = {};  ///< The speakers of an extensible WAV.
  bool is_ambisonic = false;
  std::vector<WavChunk> chunks = {};  ///< Broadcast data, cues, loops and others.
  std::string sigmf = {};             ///< The JSON of a SigMF recording.
  /// In Hz, if all the captures of a SigMF recording have the same.
  std::optional<double> center_frequency = {};
  std::optional<int> axis = {};  ///< Of time, in a .npy file with two axes.
  /// The samples are the stored integers themselves, as from a .npy file. In a file of another
  /// kind, the range of `sample_format` becomes full scale, unless that has 64 bits.
  bool integers_are_counts = false;
  bool is_of_array = false;  ///< From `info_of`. A .npy file keeps the type of an array.
  std::vector<std::string> unread = {};  ///< What else the file has, in words.
};

struct SignalInfo {
  std::int64_t frames = 0;
  int channels = 1;
  std::optional<double> fs = {};  ///< The sample rate in Hz. WAV and FLAC need it.
  SampleFormat sample_format = SampleFormat::float32;
  bool is_complex = false;
  SignalMetadata metadata = {};

  /// The type of the samples that are read: single precision wherever that is exact.
  DType dtype() const;
};

/// Describes the signal after `resample_poly`: its length, its rate, and every position in its
/// metadata.
SignalInfo resampled(SignalInfo info, std::int64_t up, std::int64_t down);

struct SignalReadOptions {
  /// The sample rate of a file that states none. It is an error if the file states another.
  std::optional<double> fs = {};
  /// The type of a file without a header, if its extension does not give it.
  std::optional<RawType> raw = {};
  int channels = 1;  ///< Of a file without a header.
  /// Of time, in a .npy file with two axes. Without it, the first, which may not be the shorter.
  std::optional<int> axis = {};
  bool iq = false;  ///< Takes each pair of real channels for one complex channel.
  /// Polled during a long read; true ends it with an `Error`.
  std::function<bool()> interrupted = {};
};

/// Reads a file in blocks. The content decides among WAV, FLAC and .npy, and the name otherwise.
class SignalReader {
 public:
  explicit SignalReader(const std::filesystem::path& path, const SignalReadOptions& options = {});
  SignalReader(SignalReader&&) noexcept;
  SignalReader& operator=(SignalReader&&) noexcept;
  ~SignalReader();

  const SignalInfo& info() const;
  /// What is odd about the file, though it can be read. One line each, for the user.
  const std::vector<std::string>& notes() const;

  /// The next `frames`, or as many as are left: a row-major host array of `info().dtype()`.
  Array read(std::int64_t frames);
  /// The frame that is read next.
  std::int64_t position() const;
  void seek(std::int64_t frame);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

struct SignalWriteOptions {
  /// It is an error if the file cannot hold this. Without it, the file takes the signal's own
  /// format, or else the nearest that it has. A .npy file takes floats for fractions of
  /// full scale that come from a file.
  std::optional<SampleFormat> sample_format = {};
  /// Polled during a long write; true ends it with an `Error`.
  std::function<bool()> interrupted = {};
};

struct SignalWritten {
  SampleFormat sample_format = SampleFormat::float32;
  /// How many numbers lay beyond an integer format's range, and were saturated.
  std::int64_t clipped = 0;
  std::vector<std::string> notes = {};  ///< Clipping, and what the file could not hold, in words.
  std::int64_t not_finite = 0;          ///< How many numbers in a float format are infinite or NaN.
};

/// Writes a file in blocks, in the format of the extension. An existing file is replaced by
/// `finish`; without that call nothing changes on disk.
class SignalWriter {
 public:
  /// Exactly `info.frames` must follow.
  SignalWriter(const std::filesystem::path& path, const SignalInfo& info,
               const SignalWriteOptions& options = {});
  SignalWriter(SignalWriter&&) noexcept;
  SignalWriter& operator=(SignalWriter&&) noexcept;
  ~SignalWriter();

  /// `block` is (frames, channels), or (frames) for one channel, of any type, strides and device.
  /// For an integer format it is rounded to the nearest step, and NaN is an error.
  void write(const View& block);
  SignalWritten finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

struct Signal {
  Array samples;
  SignalInfo info;
  std::vector<std::string> notes;
};

Signal read_signal(const std::filesystem::path& path, const SignalReadOptions& options = {});

/// Describes an array: its frames, channels and kind, with its own type as the sample format.
SignalInfo info_of(const View& samples, std::optional<double> fs = {});

/// `info` comes from `info_of`, or from a file of the same shape.
SignalWritten write_signal(const std::filesystem::path& path, const View& samples,
                           const SignalInfo& info, const SignalWriteOptions& options = {});

}  // namespace abreast::io
