#include "io/signal/sample_format.hpp"
#include "io/signal/sound_file.hpp"
#include "io/signal/wav_metadata.hpp"

namespace abreast::io {
namespace {

// Of the format chunk.
constexpr std::size_t least_format_bytes = 16;
constexpr std::size_t most_format_bytes = 1024;
constexpr std::size_t frame_size_at = 12;
constexpr std::size_t channel_mask_at = 20;

/// Shows libsndfile only the format and the samples, under a header with their true sizes.
std::shared_ptr<SoundFile> open_samples(const SharedInput& file, const WavLayout& layout,
                                        Bytes format) {
  const std::int64_t data_size =
      std::min<std::int64_t>(layout.data.size, UINT32_MAX - 2 * most_format_bytes);
  const std::size_t format_size = format.size() + format.size() % 2;
  std::vector<std::uint8_t> header;
  const auto append = [&](std::string_view ids, std::uint64_t size) {
    std::ranges::copy(ids, std::back_inserter(header));
    (layout.is_big_endian ? append_big_endian : append_little_endian)(header, size, 4);
  };
  append(layout.is_big_endian ? "RIFX" : "RIFF", 20 + format_size + data_size);
  append("WAVEfmt ", format_size);
  std::ranges::copy(format, std::back_inserter(header));
  header.resize(header.size() + format.size() % 2);
  append("data", data_size);

  const auto read = [file, header, start = layout.data.offset](std::int64_t offset,
                                                               MutableBytes bytes) {
    for (; offset < std::ssize(header) && !bytes.empty(); bytes = bytes.subspan(1)) {
      bytes[0] = header[offset++];
    }
    file->read(start + offset - std::ssize(header), bytes);
  };
  return std::make_shared<SoundFile>(read, std::ssize(header) + data_size);
}

/// For A-law, ADPCM and the like.
void read_by_decoding(const std::shared_ptr<SoundFile>& sound, const WavLayout& layout,
                      Source& source) {
  if (sound->size() < layout.data.size) {
    fail(ErrorKind::io, "unsupported WAV file: compressed, and larger than 4 GiB");
  }
  source.info.frames = sound->info().frames;
  source.info.sample_format = SampleFormat::int16;
  source.info.metadata.unread.emplace_back("the compression");
  source.read = decoded_frames(sound);
  source.gives_int32 = true;
}

void read_as_stored(const SharedInput& file, const WavLayout& layout, std::int64_t stated_size,
                    Source& source) {
  const std::int64_t size = frame_bytes(source.info);
  if (stated_size != size) {
    fail(ErrorKind::io, "damaged WAV file: its frames have {} bytes, but {} channels of {} take {}",
         stated_size, source.info.channels, name(source.info.sample_format), size);
  }
  source.info.frames = layout.data.size / size;
  source.read = frames_at(file, layout.data.offset, size);
  source.is_big_endian = layout.is_big_endian;
  if (layout.data.size % size != 0 && !layout.was_streamed) {
    source.notes.emplace_back("its last frame is not whole, and is left out");
  }
}

}  // namespace

Source open_wav(const SharedInput& file) {
  const WavLayout layout = read_wav_layout(*file);
  const auto format_size = static_cast<std::size_t>(layout.format.size);
  if (format_size < least_format_bytes || format_size > most_format_bytes) {
    fail(ErrorKind::io, "damaged WAV file: its format chunk has {} bytes", format_size);
  }
  const std::vector<std::uint8_t> format = contents_of(*file, layout.format);
  const auto field = [&](std::size_t at, std::size_t size) {
    return (layout.is_big_endian ? load_big_endian
                                 : load_little_endian)(Bytes(format).subspan(at, size));
  };
  // libsndfile's MP3 decoder prints its complaints.
  constexpr std::uint32_t mp3 = 0x55;
  if (field(0, 2) == mp3) fail(ErrorKind::io, "unsupported WAV file: it holds MP3");
  const std::shared_ptr<SoundFile> sound = open_samples(file, layout, format);

  Source source = {.info = {.channels = sound->info().channels, .fs = sound->info().samplerate}};
  if (const std::optional<SampleFormat> sample_format = sound->sample_format()) {
    source.info.sample_format = *sample_format;
    read_as_stored(file, layout, field(frame_size_at, 2), source);
  } else {
    read_by_decoding(sound, layout, source);
  }

  SignalMetadata& metadata = source.info.metadata;
  if ((sound->info().format & SF_FORMAT_TYPEMASK) == SF_FORMAT_WAVEX &&
      format_size >= channel_mask_at + 4) {
    metadata.channel_mask = field(channel_mask_at, 4);
    metadata.is_ambisonic =
        sf_command(sound->get(), SFC_WAVEX_GET_AMBISONIC, nullptr, 0) == SF_AMBISONIC_B_FORMAT;
  }
  read_wav_metadata(*file, layout, metadata);

  if (layout.was_streamed) {
    source.notes.push_back(
        fmt::format("its header gives no usable length; the {} frames up to its end are read",
                    source.info.frames));
  }
  if (layout.stray_bytes > 0) {
    source.notes.push_back(fmt::format(
        "its last {} bytes belong to no whole chunk, and are left out", layout.stray_bytes));
  }
  return source;
}

}  // namespace abreast::io
