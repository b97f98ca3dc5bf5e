#include <iconv.h>

#include <array>
#include <cctype>
#include <cstdlib>
#include <set>

#include "io/signal/sample_format.hpp"
#include "io/signal/sound_file.hpp"

namespace abreast::io {
namespace {

/// The Vorbis comments that libsndfile reads and writes.
const std::map<std::string, int>& tag_codes() {
  static const std::map<std::string, int> codes = {
      {"album", SF_STR_ALBUM},     {"artist", SF_STR_ARTIST},
      {"comment", SF_STR_COMMENT}, {"copyright", SF_STR_COPYRIGHT},
      {"date", SF_STR_DATE},       {"genre", SF_STR_GENRE},
      {"license", SF_STR_LICENSE}, {"software", SF_STR_SOFTWARE},
      {"title", SF_STR_TITLE},     {"tracknumber", SF_STR_TRACKNUMBER}};
  return codes;
}

bool is_utf8(std::string text) {
  const std::unique_ptr<void, int (*)(iconv_t)> converter(::iconv_open("WCHAR_T", "UTF-8"),
                                                          ::iconv_close);
  std::string wide(text.size() * sizeof(wchar_t), '\0');
  char* from = text.data();
  char* to = wide.data();
  std::size_t left = text.size();
  std::size_t room = wide.size();
  ::iconv(converter.get(), &from, &left, &to, &room);
  return left == 0;
}

/// Takes a length and so many bytes from the front of `bytes`.
std::string_view take_text(Bytes& bytes) {
  if (bytes.size() < 4) return {};
  const Bytes rest = bytes.subspan(4);
  const std::size_t size = std::min<std::size_t>(load_little_endian(bytes.first(4)), rest.size());
  bytes = rest.subspan(size);
  return text_of(rest.first(size));
}

void read_other_tags(Bytes comments, SignalMetadata& metadata, std::set<std::string>& unread) {
  take_text(comments);                                                     // The encoder's name.
  comments = comments.subspan(std::min<std::size_t>(4, comments.size()));  // Their number.
  std::set<std::string> seen;
  while (comments.size() >= 4) {
    const std::string_view comment = take_text(comments);
    std::string tag(comment.substr(0, comment.find('=')));
    std::ranges::transform(tag, tag.begin(), [](unsigned char c) { return std::tolower(c); });
    if (tag == "waveformatextensible_channel_mask" && tag.size() < comment.size()) {
      metadata.channel_mask =
          std::strtoul(std::string(comment.substr(tag.size() + 1)).c_str(), nullptr, 16);
    } else if (!tag_codes().contains(tag)) {
      if (tag != "encoder") unread.insert("the tag " + tag);
    } else if (!seen.insert(tag).second) {
      unread.insert("a second tag " + tag);
    }
  }
}

/// libsndfile does not say what metadata it skips.
void read_skipped_metadata(const InputFile& file, SignalMetadata& metadata) {
  enum BlockType : std::uint8_t { application = 2, comments = 4, cue_sheet = 5, picture = 6 };
  if (text_of(bytes_of(file.head(4))) != "fLaC") {
    metadata.unread = {"the tags in front of the stream"};
    return;
  }
  std::set<std::string> unread;
  std::array<std::uint8_t, 4> header = {};
  for (std::int64_t offset = 4; header[0] < 128;) {
    file.read(offset, header);
    const std::int64_t size = load_big_endian(Bytes(header).subspan(1));
    const int type = header[0] % 128;
    if (type == application) unread.insert("an application's data");
    if (type == cue_sheet) unread.insert("the cue sheet");
    if (type == picture) unread.insert("the picture");
    if (type == comments) {
      std::vector<std::uint8_t> block(size);
      file.read(offset + 4, block);
      read_other_tags(block, metadata, unread);
    }
    offset += 4 + size;
  }
  metadata.unread.assign(unread.begin(), unread.end());
}

std::shared_ptr<SoundFile> open_stream(const SharedInput& file) {
  return std::make_shared<SoundFile>(frames_at(file, 0, 1), file->size());
}

std::int64_t count_frames(SoundFile& stream) {
  const Array buffer = byte_buffer(std::int64_t{stream.info().channels} << 18);
  std::int64_t frames = 0;
  while (const std::int64_t count = stream.read_some(frames, bytes_of(buffer))) frames += count;
  return frames;
}

template <int Size>
void widen_to_int32(Bytes stored, std::vector<int>& numbers) {
  numbers.resize(stored.size() / Size);
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    numbers[i] =
        static_cast<int>(load_little_endian(stored.subspan(i * Size, Size)) << (32 - 8 * Size));
  }
}

class FlacSink : public Sink {
 public:
  FlacSink(const std::filesystem::path& path, const SignalInfo& info)
      : file_(path),
        stream_([this](std::int64_t offset, Bytes bytes) { file_.write_at(offset, bytes); },
                SF_FORMAT_FLAC, info),
        sample_bytes_(size_of(info.sample_format)) {
    for (const auto& [tag, text] : info.metadata.tags) {
      sf_set_string(stream_.get(), tag_codes().at(tag), text.c_str());
    }
    // Without samples there would otherwise be no header either.
    sf_command(stream_.get(), SFC_UPDATE_HEADER_NOW, nullptr, 0);
    stream_.check();
  }

  void write(Bytes frames) override {
    if (sample_bytes_ == 1) widen_to_int32<1>(frames, numbers_);
    if (sample_bytes_ == 2) widen_to_int32<2>(frames, numbers_);
    if (sample_bytes_ == 3) widen_to_int32<3>(frames, numbers_);
    const sf_count_t written = sf_write_int(stream_.get(), numbers_.data(), std::ssize(numbers_));
    stream_.check();
    if (written != std::ssize(numbers_)) fail(ErrorKind::io, "the FLAC encoder failed");
  }

  void commit() override {
    stream_.close();
    file_.commit();
  }

 private:
  OutputFile file_;
  SoundFile stream_;
  int sample_bytes_;
  std::vector<int> numbers_;
};

}  // namespace

bool flac_holds_tag(const std::string& name, const std::string& text) {
  return tag_codes().contains(name) && is_utf8(text);
}

std::uint32_t flac_channel_mask(int channels) {
  constexpr std::array<std::uint32_t, 8> masks = {0x4, 0x3, 0x7, 0x33, 0x607, 0x60F, 0x70F, 0x63F};
  return masks.at(channels - 1);
}

Source open_flac(const SharedInput& file) {
  // A block of up to 65535 frames takes at least 10 bytes.
  constexpr std::int64_t most_frames_per_byte = 6554;
  const std::shared_ptr<SoundFile> stream = open_stream(file);
  const SF_INFO& header = stream->info();
  const std::optional<SampleFormat> format = stream->sample_format();
  if ((header.format & SF_FORMAT_TYPEMASK) != SF_FORMAT_FLAC || !format) {
    fail(ErrorKind::io, "is not a FLAC file of 8, 16 or 24 bits");
  }
  Source source = {.info = {.frames = header.frames,
                            .channels = header.channels,
                            .fs = header.samplerate,
                            .sample_format = *format},
                   .read = decoded_frames(stream),
                   .gives_int32 = true};
  if (header.frames == SF_COUNT_MAX) {
    source.info.frames = count_frames(*open_stream(file));
    if (source.info.frames > 0) {
      source.notes.push_back(
          fmt::format("its header gives no length; {} frames were found", source.info.frames));
    }
  }
  if (source.info.frames / most_frames_per_byte > file->size()) fail_truncated();

  SignalMetadata& metadata = source.info.metadata;
  for (const auto& [tag, code] : tag_codes()) {
    if (const char* text = sf_get_string(stream->get(), code)) metadata.tags[tag] = text;
  }
  if (header.channels > 2) metadata.channel_mask = flac_channel_mask(header.channels);
  read_skipped_metadata(*file, metadata);
  return source;
}

std::unique_ptr<Sink> create_flac(const std::filesystem::path& path, const SignalInfo& info) {
  return std::make_unique<FlacSink>(path, info);
}

}  // namespace abreast::io
