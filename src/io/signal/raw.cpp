// Samples without a header.
#include "io/signal/containers.hpp"
#include "io/signal/sample_format.hpp"

namespace abreast::io {

Source open_raw(const SharedInput& file, RawType type, int channels) {
  Source source = {
      .info = {.channels = channels, .sample_format = type.format, .is_complex = type.is_complex},
      .is_big_endian = type.is_big_endian};
  const std::int64_t size = frame_bytes(source.info);
  source.info.frames = file->size() / size;
  source.read = frames_at(file, 0, size);
  // A recorder that is stopped may leave part of a frame.
  if (const std::int64_t rest = file->size() % size; rest != 0) {
    source.notes.push_back(fmt::format(
        "its last frame has {} of {} bytes and is left out; it is truncated, or not of type {}",
        rest, size, sigmf_name(type)));
  }
  return source;
}

}  // namespace abreast::io
