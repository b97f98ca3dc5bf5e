#include "core/file/errors.hpp"
#include "core/views.hpp"
#include "io/npy_header.hpp"
#include "io/samples.hpp"
#include "io/signal/containers.hpp"
#include "io/signal/encoding.hpp"
#include "io/signal/file_names.hpp"
#include "io/signal/runs.hpp"
#include "io/signal/wav_layout.hpp"

namespace abreast::io {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view operation = "read_signal";

Source open_source(const fs::path& path, const SignalReadOptions& options) {
  const std::optional<SignalFormat> named_format = signal_format_for(path);
  if (named_format == SignalFormat::sigmf) return open_sigmf(path);
  const auto file = std::make_shared<const InputFile>(path);
  const std::string head(text_of(bytes_of(file->head(12))));
  if (is_wav(head)) return open_wav(file);
  if (head.starts_with(npy_magic)) return open_npy(file, options.axis);
  if (head.starts_with("fLaC") || (head.starts_with("ID3") && named_format == SignalFormat::flac)) {
    return open_flac(file);
  }
  if (named_format.value_or(SignalFormat::raw) == SignalFormat::raw) {
    if (const auto type = options.raw ? options.raw : raw_type_for(path)) {
      return open_raw(file, *type, options.channels);
    }
  }
  if (head.empty()) fail(ErrorKind::io, "the file is empty");
  if (path.extension() == ".sigmf") fail(ErrorKind::io, "is a SigMF archive; unpack it with tar");
  if (named_format == SignalFormat::raw) {
    fail(ErrorKind::value,
         "the name does not give the type of the samples; give raw, such as cu8, cs16 or cf32");
  }
  fail(ErrorKind::io, "is not a WAV, FLAC, SigMF or .npy file{}",
       named_format ? "" : "; for samples without a header, give their type as raw");
}

void apply(const SignalReadOptions& options, SignalInfo& info) {
  if (options.fs && info.fs && options.fs != info.fs) {
    fail(ErrorKind::value, "fs is {}, but the file states {} Hz", *options.fs, *info.fs);
  }
  if (!info.fs) info.fs = options.fs;
  if (!options.iq || info.is_complex) return;
  if (info.channels % 2 != 0) {
    fail(ErrorKind::value, "iq needs pairs of channels, but the file has {}", info.channels);
  }
  info.channels /= 2;
  info.is_complex = true;
}

void read_frames(const Source& source, std::int64_t first, const MutableView& target) {
  const SignalInfo& info = source.info;
  const SampleFormat format = source.gives_int32 ? SampleFormat::int32 : info.sample_format;
  const bool needs_decoding = format != format_of(target.dtype());
  const Array buffer = byte_buffer(
      needs_decoding ? target.shape()[0] * numbers_per_frame(info) * size_of(format) : 0);
  const MutableBytes stored = needs_decoding ? bytes_of(buffer) : bytes_of(target);
  source.read(first, stored);
  if (source.is_big_endian) copy_swapping_bytes(stored, stored, size_of(format));
  if (needs_decoding) decode(stored, {format, info.metadata.integers_are_counts}, target);
}

}  // namespace

struct SignalReader::State {
  fs::path path;
  Source source;
  std::function<bool()> interrupted;
  std::int64_t position = 0;
};

SignalReader::SignalReader(const fs::path& path, const SignalReadOptions& options) {
  const fs::path main_file = main_file_of(path);
  state_ = naming_file(operation, main_file, [&] {
    require_valid(options.channels, options.fs);
    Source source = open_source(main_file, options);
    apply(options, source.info);
    return std::make_unique<State>(State{main_file, std::move(source), options.interrupted});
  });
}

SignalReader::SignalReader(SignalReader&&) noexcept = default;
SignalReader& SignalReader::operator=(SignalReader&&) noexcept = default;
SignalReader::~SignalReader() = default;

const SignalInfo& SignalReader::info() const { return state_->source.info; }
const std::vector<std::string>& SignalReader::notes() const { return state_->source.notes; }
std::int64_t SignalReader::position() const { return state_->position; }

void SignalReader::seek(std::int64_t frame) {
  naming_file(operation, state_->path, [&] {
    if (frame < 0 || frame > info().frames) {
      fail(ErrorKind::value, "there is no frame {}; the file has {}", frame, info().frames);
    }
    state_->position = frame;
  });
}

Array SignalReader::read(std::int64_t frames) {
  return naming_file(operation, state_->path, [&] {
    if (frames < 0) fail(ErrorKind::value, "frames is {}; it must be 0 or more", frames);
    const std::int64_t count = std::min(frames, info().frames - position());
    if (count > max_signal_bytes / info().channels / size_of(info().dtype())) {
      fail(ErrorKind::io, "{} frames take more than the limit of {} GiB; read them in blocks",
           count, max_signal_bytes >> 30);
    }
    Array samples = Array::empty({count, info().channels}, info().dtype());
    for_each_run(info(), count, state_->interrupted, [&](std::int64_t first, std::int64_t end) {
      read_frames(state_->source, position() + first, slice(samples, 0, first, end));
    });
    state_->position += count;
    return samples;
  });
}

Signal read_signal(const fs::path& path, const SignalReadOptions& options) {
  SignalReader reader(path, options);
  return {reader.read(reader.info().frames), reader.info(), reader.notes()};
}

}  // namespace abreast::io
