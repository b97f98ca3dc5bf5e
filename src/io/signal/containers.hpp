// The reader and writer of each kind of signal file. They deal in stored frames, whose channels
// are interleaved. Their errors give the reason only; the caller adds the file's name.
#pragma once

#include <functional>
#include <memory>

#include "abreast/io/signal.hpp"
#include "core/file/input_file.hpp"
#include "core/file/output_file.hpp"

namespace abreast::io {

using SharedInput = std::shared_ptr<const InputFile>;

/// Fills `frames` with whole frames, from the one numbered `first`.
using FrameReader = std::function<void(std::int64_t first, MutableBytes frames)>;

struct Source {
  SignalInfo info;
  FrameReader read = {};
  bool is_big_endian = false;
  /// `read` gives int32, scaled to its full range, whatever the file's own format.
  bool gives_int32 = false;
  std::vector<std::string> notes = {};
};

/// For frames of `size` bytes that follow one another from `offset`.
inline FrameReader frames_at(const SharedInput& file, std::int64_t offset, std::int64_t size) {
  return
      [=](std::int64_t first, MutableBytes frames) { file->read(offset + first * size, frames); };
}

Source open_flac(const SharedInput& file);
Source open_npy(const SharedInput& file, std::optional<int> axis);
Source open_raw(const SharedInput& file, RawType type, int channels);
Source open_sigmf(const std::filesystem::path& metadata_path);
Source open_wav(const SharedInput& file);

class Sink {
 public:
  Sink() = default;
  Sink(const Sink&) = delete;
  Sink& operator=(const Sink&) = delete;
  virtual ~Sink() = default;

  /// Takes little-endian frames.
  virtual void write(Bytes frames) = 0;
  /// Puts the file in place.
  virtual void commit() = 0;
};

/// Frames as they come, after any header.
class PlainSink : public Sink {
 public:
  explicit PlainSink(const std::filesystem::path& path) : file_(path) {}

  const OutputFile& file() const { return file_; }
  void write(Bytes frames) override { file_.write(frames); }
  void commit() override { file_.commit(); }

 private:
  OutputFile file_;
};

// Each is given a signal that its format is known to hold.
std::unique_ptr<Sink> create_flac(const std::filesystem::path& path, const SignalInfo& info);
std::unique_ptr<Sink> create_npy(const std::filesystem::path& path, const SignalInfo& info);
std::unique_ptr<Sink> create_sigmf(const std::filesystem::path& path, const SignalInfo& info);
std::unique_ptr<Sink> create_wav(const std::filesystem::path& path, const SignalInfo& info);

/// Whether a FLAC file can have this tag.
bool flac_holds_tag(const std::string& name, const std::string& text);
/// The speakers that FLAC assumes for 1 to 8 channels, as a WAV's mask.
std::uint32_t flac_channel_mask(int channels);

}  // namespace abreast::io
