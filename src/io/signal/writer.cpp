#include "core/file/errors.hpp"
#include "core/views.hpp"
#include "io/samples.hpp"
#include "io/signal/containers.hpp"
#include "io/signal/encoding.hpp"
#include "io/signal/fitting.hpp"
#include "io/signal/runs.hpp"

namespace abreast::io {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view operation = "write_signal";

std::unique_ptr<Sink> create_sink(const fs::path& path, const FittedSignal& signal) {
  switch (signal.format) {
    case SignalFormat::wav: return create_wav(path, signal.info);
    case SignalFormat::flac: return create_flac(path, signal.info);
    case SignalFormat::sigmf: return create_sigmf(path, signal.info);
    case SignalFormat::npy: return create_npy(path, signal.info);
    default: return std::make_unique<PlainSink>(path);
  }
}

/// No recorder has 64 bits: such numbers are NumPy's default integers, and mean themselves.
bool has_counts(DType dtype) { return dtype == DType::int64 || dtype == DType::uint64; }

}  // namespace

struct SignalWriter::State {
  fs::path path;
  int channels;
  bool is_complex;
  FittedSignal file;
  std::unique_ptr<Sink> sink;  ///< Gone after the end or a failure.
  std::function<bool()> interrupted;
  std::int64_t written = 0;
  std::int64_t clipped = 0;
  std::int64_t not_finite = 0;

  void check(const View& block) const {
    const SignalInfo given = info_of(block);
    if (given.channels != channels || given.frames > file.info.frames - written) {
      fail(ErrorKind::value, "the samples have shape {}, but {} frames of {} channels are due",
           block.shape().str(), file.info.frames - written, channels);
    }
    if (given.is_complex != is_complex) {
      fail(ErrorKind::type, "the samples are {}, but the signal is {}", name(block.dtype()),
           is_complex ? "complex" : "real");
    }
  }

  void write(const View& piece, Sink& target) {
    const SampleFormat own = format_of(piece.dtype());
    const bool are_counts = file.info.metadata.integers_are_counts || has_counts(piece.dtype());
    const Encoding encoding = {file.info.sample_format, are_counts && !file.full_scale};
    Array samples = packed_on_host(piece);
    if (own == encoding.format && !file.full_scale) return store(bytes_of(samples), target);

    const std::int64_t numbers = piece.shape()[0] * numbers_per_frame(file.info);
    if (!is_float(own) || file.full_scale) {
      const Array given = std::exchange(samples, Array::empty({numbers}, DType::float64));
      if (file.full_scale) {
        decode_counts(bytes_of(given), own, *file.full_scale, samples);
      } else {
        decode(bytes_of(given), {own, encoding.is_count}, samples);
      }
    }
    const Array stored = byte_buffer(numbers * size_of(encoding.format));
    const Encoded result = encode(samples, encoding, bytes_of(stored));
    if (result.first_nan) {
      fail(ErrorKind::value, "frame {} has a NaN, which {} cannot hold; use a float format",
           written + *result.first_nan / numbers_per_frame(file.info), name(encoding.format));
    }
    clipped += result.clipped;
    store(bytes_of(stored), target);
  }

  void store(Bytes frames, Sink& target) {
    not_finite += count_not_finite(frames, file.info.sample_format);
    target.write(frames);
  }

  /// The caller gives it back only after success, so that a failed file can never be finished.
  std::unique_ptr<Sink> take_sink() {
    if (!sink) fail(ErrorKind::value, "the writer has finished or failed");
    return std::move(sink);
  }
};

SignalWriter::SignalWriter(const fs::path& path, const SignalInfo& info,
                           const SignalWriteOptions& options) {
  const fs::path main_file = signal_format_for(path) ? main_file_of(path) : path;
  state_ = naming_file(operation, main_file, [&] {
    FittedSignal file = fit_to_file(main_file, info, options);
    std::unique_ptr<Sink> sink = create_sink(main_file, file);
    return std::make_unique<State>(State{main_file, info.channels, info.is_complex, std::move(file),
                                         std::move(sink), options.interrupted});
  });
}

SignalWriter::SignalWriter(SignalWriter&&) noexcept = default;
SignalWriter& SignalWriter::operator=(SignalWriter&&) noexcept = default;
SignalWriter::~SignalWriter() = default;

void SignalWriter::write(const View& block) {
  naming_file(operation, state_->path, [&] {
    state_->check(block);
    std::unique_ptr<Sink> sink = state_->take_sink();
    for_each_run(state_->file.info, block.shape()[0], state_->interrupted,
                 [&](std::int64_t first, std::int64_t end) {
                   state_->write(slice(block, 0, first, end), *sink);
                   state_->written += end - first;
                 });
    state_->sink = std::move(sink);
  });
}

SignalWritten SignalWriter::finish() {
  return naming_file(operation, state_->path, [&] {
    const SignalInfo& info = state_->file.info;
    const std::unique_ptr<Sink> sink = state_->take_sink();
    if (state_->written != info.frames) {
      fail(ErrorKind::value, "only {} of {} frames were written", state_->written, info.frames);
    }
    sink->commit();
    if (const std::int64_t clipped = state_->clipped; clipped > 0) {
      state_->file.notes.push_back(fmt::format("{} sample{} clipped to the range of {}", clipped,
                                               clipped == 1 ? " was" : "s were",
                                               name(info.sample_format)));
    }
    return SignalWritten{info.sample_format, state_->clipped, state_->file.notes,
                         state_->not_finite};
  });
}

SignalInfo info_of(const View& samples, std::optional<double> fs) {
  const Shape& shape = samples.shape();
  if (samples.rank() < 1 || samples.rank() > 2 ||
      (samples.rank() == 2 && shape[1] > max_channels)) {
    fail(ErrorKind::value, "the samples have shape {}; it must be (frames) or (frames, channels)",
         shape.str());
  }
  return {.frames = shape[0],
          .channels = samples.rank() == 2 ? static_cast<int>(shape[1]) : 1,
          .fs = fs,
          .sample_format = format_of(samples.dtype()),
          .is_complex = is_complex(samples.dtype()),
          .metadata = {.integers_are_counts = has_counts(samples.dtype()), .is_of_array = true}};
}

SignalWritten write_signal(const fs::path& path, const View& samples, const SignalInfo& info,
                           const SignalWriteOptions& options) {
  SignalWriter writer(path, info, options);
  writer.write(samples);
  return writer.finish();
}

}  // namespace abreast::io
