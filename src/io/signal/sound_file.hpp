// libsndfile, on bytes that we read and write for it. Left to itself, it loses the error of a
// write that it makes while closing.
#pragma once

#include <sndfile.h>

#include <exception>
#include <functional>
#include <memory>

#include "io/signal/containers.hpp"

namespace abreast::io {

class SoundFile {
 public:
  using Read = std::function<void(std::int64_t offset, MutableBytes)>;
  using Write = std::function<void(std::int64_t offset, Bytes)>;

  /// Opens `size` bytes.
  SoundFile(Read read, std::int64_t size);
  /// Starts a file of libsndfile's major format `container`.
  SoundFile(Write write, int container, const SignalInfo& info);
  SoundFile(const SoundFile&) = delete;
  SoundFile& operator=(const SoundFile&) = delete;

  SNDFILE* get() const { return handle_.get(); }
  const SF_INFO& info() const { return info_; }
  /// Nothing for a lossy code, such as ADPCM.
  std::optional<SampleFormat> sample_format() const;
  /// Of all the bytes so far.
  std::int64_t size() const { return size_; }

  /// Decodes up to the size of `frames` as int32, and returns how many frames there were.
  std::int64_t read_some(std::int64_t first, MutableBytes frames);
  /// Throws if the last call, or any reading or writing, has failed.
  void check() const;
  void close();

 private:
  void open(int mode);
  template <class Transfer>
  sf_count_t transfer(sf_count_t count, const Transfer& move) noexcept;

  Read read_;
  Write write_;
  std::int64_t size_ = 0;
  std::int64_t offset_ = 0;
  std::int64_t next_frame_ = 0;
  std::exception_ptr failure_;
  SF_INFO info_ = {};
  // Last, since closing uses the others.
  std::unique_ptr<SNDFILE, int (*)(SNDFILE*)> handle_{nullptr, sf_close};
};

/// Gives int32 frames, and takes a lack of them for a truncated file.
FrameReader decoded_frames(const std::shared_ptr<SoundFile>& file);

}  // namespace abreast::io
