#include "io/signal/sound_file.hpp"

#include <array>
#include <cstdio>
#include <mutex>

namespace abreast::io {
namespace {

struct Subtype {
  int code;
  SampleFormat format;
};

constexpr auto subtypes = std::to_array<Subtype>({{SF_FORMAT_PCM_U8, SampleFormat::uint8},
                                                  {SF_FORMAT_PCM_S8, SampleFormat::int8},
                                                  {SF_FORMAT_PCM_16, SampleFormat::int16},
                                                  {SF_FORMAT_PCM_24, SampleFormat::int24},
                                                  {SF_FORMAT_PCM_32, SampleFormat::int32},
                                                  {SF_FORMAT_FLOAT, SampleFormat::float32},
                                                  {SF_FORMAT_DOUBLE, SampleFormat::float64}});

/// libsndfile keeps the error of a failed opening in a global.
std::mutex opening;

SoundFile& self_of(void* user) { return *static_cast<SoundFile*>(user); }

std::string_view reason_of(SNDFILE* handle) {
  std::string_view reason = sf_strerror(handle);
  if (reason.starts_with("Error : ")) reason.remove_prefix(8);
  return reason.substr(0, reason.find_last_not_of(".\n") + 1);
}

}  // namespace

SoundFile::SoundFile(Read read, std::int64_t size) : read_(std::move(read)), size_(size) {
  open(SFM_READ);
}

SoundFile::SoundFile(Write write, int container, const SignalInfo& info)
    : write_(std::move(write)) {
  info_.samplerate = static_cast<int>(info.fs.value());
  info_.channels = info.channels;
  info_.format =
      container | std::ranges::find(subtypes, info.sample_format, &Subtype::format)->code;
  open(SFM_WRITE);
}

/// An exception must not pass through C code, so it waits for `check`.
template <class Transfer>
sf_count_t SoundFile::transfer(sf_count_t count, const Transfer& move) noexcept {
  if (count <= 0 || failure_) return 0;
  try {
    move(static_cast<std::size_t>(count));
  } catch (...) {
    failure_ = std::current_exception();
    return 0;
  }
  offset_ += count;
  size_ = std::max(size_, offset_);
  return count;
}

void SoundFile::open(int mode) {
  SF_VIRTUAL_IO callbacks = {
      .get_filelen = [](void* user) { return self_of(user).size_; },
      .seek =
          [](sf_count_t offset, int whence, void* user) {
            SoundFile& self = self_of(user);
            if (whence != SEEK_SET) offset += whence == SEEK_CUR ? self.offset_ : self.size_;
            return self.offset_ = offset;
          },
      .read =
          [](void* data, sf_count_t count, void* user) {
            SoundFile& self = self_of(user);
            return self.transfer(std::min(count, self.size_ - self.offset_), [&](std::size_t size) {
              self.read_(self.offset_, {static_cast<std::uint8_t*>(data), size});
            });
          },
      .write =
          [](const void* data, sf_count_t count, void* user) {
            SoundFile& self = self_of(user);
            return self.transfer(count, [&](std::size_t size) {
              self.write_(self.offset_, {static_cast<const std::uint8_t*>(data), size});
            });
          },
      .tell = [](void* user) { return self_of(user).offset_; }};
  const std::lock_guard lock(opening);
  handle_.reset(sf_open_virtual(&callbacks, mode, &info_, this));
  if (failure_) std::rethrow_exception(failure_);
  if (!handle_) fail(ErrorKind::io, "damaged or unsupported: {}", reason_of(nullptr));
}

std::optional<SampleFormat> SoundFile::sample_format() const {
  const auto* found = std::ranges::find(subtypes, info_.format & SF_FORMAT_SUBMASK, &Subtype::code);
  return found != subtypes.end() ? std::optional(found->format) : std::nullopt;
}

std::int64_t SoundFile::read_some(std::int64_t first, MutableBytes frames) {
  if (first != next_frame_ && sf_seek(get(), first, SEEK_SET) != first) {
    fail(ErrorKind::io, "cannot go to frame {}: {}", first, reason_of(get()));
  }
  const sf_count_t count = sf_readf_int(get(), reinterpret_cast<int*>(frames.data()),
                                        std::ssize(frames) / 4 / info_.channels);
  next_frame_ = first + count;
  check();
  return count;
}

void SoundFile::check() const {
  if (failure_) std::rethrow_exception(failure_);
  if (!handle_ || sf_error(get()) == SF_ERR_NO_ERROR) return;
  fail(ErrorKind::io, "{}{}", read_ ? "the file is truncated or damaged: " : "", reason_of(get()));
}

void SoundFile::close() {
  handle_.reset();
  check();
}

FrameReader decoded_frames(const std::shared_ptr<SoundFile>& file) {
  return [file](std::int64_t first, MutableBytes frames) {
    if (file->read_some(first, frames) * 4 * file->info().channels != std::ssize(frames)) {
      fail_truncated();
    }
  };
}

}  // namespace abreast::io
