// A .npy array of one or two axes, read and written in blocks.
#include "io/npy_header.hpp"
#include "io/signal/containers.hpp"
#include "io/signal/sample_format.hpp"

namespace abreast::io {
namespace {

int time_axis(const Shape& shape, std::optional<int> axis) {
  const int rank = shape.size();
  if (rank < 1 || rank > 2) {
    fail(ErrorKind::io, "the array has shape {}; a signal has one or two axes", shape.str());
  }
  if (!axis) {
    if (rank == 1 || shape[0] >= shape[1] || shape[0] == 0) return 0;
    fail(ErrorKind::value,
         "the array has shape {}, so time may be either axis; give axis as 0 or 1", shape.str());
  }
  if (*axis < -2 || *axis > 1) fail(ErrorKind::value, "axis is {}; allowed are -2 to 1", *axis);
  return rank == 1 ? 0 : (*axis + 2) % 2;
}

/// For a file that has each channel whole, one after the other.
FrameReader planar_frames(const SharedInput& file, std::int64_t offset, const SignalInfo& info,
                          DType dtype) {
  return
      [=, length = info.frames, channels = info.channels](std::int64_t first, MutableBytes frames) {
        const std::int64_t size = size_of(dtype);
        const std::int64_t run = std::ssize(frames) / channels;
        const Array planes = byte_buffer(std::ssize(frames));
        for (std::int64_t channel = 0; channel < channels; ++channel) {
          file->read(offset + (channel * length + first) * size,
                     bytes_of(planes).subspan(channel * run, run));
        }
        const Shape shape = {channels, run / size};
        copy(View(planes.data(), dtype, shape, {run, size}),
             MutableView(frames.data(), dtype, shape, {size, channels * size}));
      };
}

}  // namespace

Source open_npy(const SharedInput& file, std::optional<int> axis) {
  const NpyHeader header = read_npy_header(*file);
  const std::optional<DType> dtype = header.dtype();
  if (!dtype) {
    fail(ErrorKind::io,
         "the array has type '{}'; a signal has integers, or real or complex floats of 32 or 64 "
         "bits",
         header.code);
  }
  require_elements(*file, header, *dtype);
  const int time = time_axis(header.shape, axis);
  const bool has_channels = header.shape.size() == 2;
  const std::int64_t channels = has_channels ? header.shape[1 - time] : 1;
  if (channels < 1 || channels > max_channels) {
    fail(ErrorKind::io, "the array has {} channels; allowed are 1 to {}", channels, max_channels);
  }

  SignalInfo info = {.frames = header.shape[time],
                     .channels = static_cast<int>(channels),
                     .sample_format = format_of(*dtype),
                     .is_complex = is_complex(*dtype)};
  if (has_channels) info.metadata.axis = time;
  info.metadata.integers_are_counts = !is_float(info.sample_format);
  const bool is_interleaved = channels == 1 || header.is_column_major == (time == 1);
  return {.info = info,
          .read = is_interleaved ? frames_at(file, header.end, frame_bytes(info))
                                 : planar_frames(file, header.end, info, *dtype),
          .is_big_endian = header.is_big_endian};
}

std::unique_ptr<Sink> create_npy(const std::filesystem::path& path, const SignalInfo& info) {
  // In Fortran's order, (channels, frames) is interleaved too.
  const bool time_is_last = info.metadata.axis == 1;
  Shape shape = {info.frames};
  if (info.metadata.axis || info.channels > 1) {
    shape = time_is_last ? Shape{info.channels, info.frames} : Shape{info.frames, info.channels};
  }
  auto sink = std::make_unique<PlainSink>(path);
  write_npy_header(sink->file(), dtype_storing(info.sample_format, info.is_complex).value(), shape,
                   time_is_last);
  return sink;
}

}  // namespace abreast::io
