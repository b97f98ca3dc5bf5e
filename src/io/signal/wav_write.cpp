#include "io/signal/sample_format.hpp"
#include "io/signal/sound_file.hpp"
#include "io/signal/wav_metadata.hpp"

namespace abreast::io {
namespace {

int container_for(const SignalInfo& info, std::int64_t metadata_bytes) {
  // A header has at most 112 bytes, and room for the peak of each channel.
  const std::int64_t header_bytes = 112 + 8 * std::int64_t{info.channels};
  if (info.frames > (UINT32_MAX - header_bytes - metadata_bytes) / frame_bytes(info)) {
    return SF_FORMAT_RF64;
  }
  return info.metadata.channel_mask || info.metadata.is_ambisonic ? SF_FORMAT_WAVEX : SF_FORMAT_WAV;
}

/// libsndfile writes the format and the samples, and the other chunks go after them.
class WavSink : public Sink {
 public:
  WavSink(const std::filesystem::path& path, const SignalInfo& info)
      : file_(path),
        trailer_(wav_metadata_bytes(info.metadata)),
        container_(container_for(info, std::ssize(trailer_))),
        channel_mask_(info.metadata.channel_mask.value_or(0)),
        sound_(
            [this](std::int64_t offset, Bytes bytes) {
              if (offset == 0) header_.assign(bytes.begin(), bytes.end());
              file_.write_at(offset, bytes);
            },
            container_, info) {
    // Peaks are not measured in raw writes, and their chunk would hold the time of day. RF64 has
    // none, and this command would give it one.
    if (container_ != SF_FORMAT_RF64) {
      sf_command(sound_.get(), SFC_SET_ADD_PEAK_CHUNK, nullptr, SF_FALSE);
    }
    if (info.metadata.is_ambisonic) {
      sf_command(sound_.get(), SFC_WAVEX_SET_AMBISONIC, nullptr, SF_AMBISONIC_B_FORMAT);
    }
  }

  void write(Bytes frames) override {
    sf_write_raw(sound_.get(), frames.data(), std::ssize(frames));
    sound_.check();
  }

  void commit() override {
    sound_.close();
    if (sound_.size() % 2 == 1) trailer_.insert(trailer_.begin(), 0);
    file_.write_at(sound_.size(), trailer_);
    correct_header(sound_.size() + std::ssize(trailer_));
    file_.write_at(0, header_);
    file_.commit();
  }

 private:
  void correct_header(std::int64_t file_size) {
    const MutableBytes header = header_;
    const bool is_rf64 = container_ == SF_FORMAT_RF64;
    store_little_endian(is_rf64 ? header.subspan(20, 8) : header.subspan(4, 4), file_size - 8);
    for (std::size_t at = 12; at + 8 < header.size();) {
      const std::string_view id = text_of(header.subspan(at, 4));
      // libsndfile makes up speakers where there are none.
      if (id == "fmt " && container_ != SF_FORMAT_WAV) {
        store_little_endian(header.subspan(at + 28, 4), channel_mask_);
      }
      // It fills the place of the peaks with a chunk that SciPy warns about.
      if (id == "PAD ") std::ranges::copy(bytes_of("JUNK"), &header[at]);
      at += 8 + load_little_endian(header.subspan(at + 4, 4));
    }
  }

  OutputFile file_;
  std::vector<std::uint8_t> header_;
  std::vector<std::uint8_t> trailer_;
  int container_;
  std::uint32_t channel_mask_;
  SoundFile sound_;
};

}  // namespace

std::unique_ptr<Sink> create_wav(const std::filesystem::path& path, const SignalInfo& info) {
  return std::make_unique<WavSink>(path, info);
}

}  // namespace abreast::io
