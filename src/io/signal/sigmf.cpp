// A SigMF recording: a file of JSON beside a file of samples.
#include <sha2.h>
#include <strings.h>

#include "io/samples.hpp"
#include "io/signal/containers.hpp"
#include "io/signal/file_names.hpp"
#include "io/signal/sigmf_metadata.hpp"

namespace abreast::io {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t max_json_bytes = 256 << 20;

class Sha512 {
 public:
  Sha512() { SHA512Init(&context_); }

  void add(Bytes bytes) { SHA512Update(&context_, bytes.data(), bytes.size()); }
  std::string hexadecimal() const {
    SHA2_CTX context = context_;
    std::array<char, SHA512_DIGEST_STRING_LENGTH> text = {};
    return SHA512End(&context, text.data());
  }

 private:
  SHA2_CTX context_ = {};
};

/// Checks the data against its hash, once it has all been read in order. A new hash would
/// otherwise vouch for a damaged or truncated input.
FrameReader checking_hash(const FrameReader& read, const SignalInfo& info,
                          const std::string& expected) {
  FrameReader checking = [=, total = info.frames, size = frame_bytes(info), hash = Sha512(),
                          hashed = std::int64_t{0}](std::int64_t first,
                                                    MutableBytes frames) mutable {
    read(first, frames);
    if (first != hashed) return;
    hash.add(frames);
    hashed += std::ssize(frames) / size;
    if (hashed == total && ::strcasecmp(hash.hexadecimal().c_str(), expected.c_str()) != 0) {
      fail(ErrorKind::io,
           "the data does not match core:sha512, so it is truncated or changed; remove that key "
           "to read it anyway");
    }
  };
  if (info.frames == 0) checking(0, {});
  return checking;
}

/// For data with a header in front of some captures.
FrameReader skipping_headers(const SharedInput& file, const std::vector<SigmfCapture>& captures,
                             std::int64_t size) {
  return [=](std::int64_t first, MutableBytes frames) {
    std::int64_t skipped = 0;
    for (const SigmfCapture& capture : captures) {
      const std::int64_t before =
          std::clamp<std::int64_t>(capture.first_frame - first, 0, std::ssize(frames) / size);
      file->read(skipped + first * size, frames.first(before * size));
      frames = frames.subspan(before * size);
      first += before;
      skipped += capture.header_bytes;
    }
    file->read(skipped + first * size, frames);
  };
}

SharedInput open_data(const fs::path& metadata_path, const SigmfDescription& description) {
  const fs::path path =
      description.dataset ? metadata_path.parent_path() / fs::path(*description.dataset).filename()
                          : sigmf_data_path(metadata_path);
  return named(fmt::format("its data '{}'", path.filename().native()),
               [&] { return std::make_shared<const InputFile>(path); });
}

class SigmfSink : public Sink {
 public:
  SigmfSink(const fs::path& path, const SignalInfo& info)
      : metadata_(path), data_(sigmf_data_path(path)), info_(info) {
    // Hashing is slower than all the rest, so only a recording that had a hash gets one.
    if (!info.metadata.sigmf.empty() && parse_sigmf(info.metadata.sigmf).sha512) hash_.emplace();
  }

  void write(Bytes frames) override {
    data_.write(frames);
    if (hash_) hash_->add(frames);
  }

  void commit() override {
    metadata_.write(
        bytes_of(sigmf_json(info_, hash_ ? std::optional(hash_->hexadecimal()) : std::nullopt)));
    metadata_.close();
    data_.commit();
    metadata_.commit();
  }

 private:
  OutputFile metadata_;
  OutputFile data_;
  SignalInfo info_;
  std::optional<Sha512> hash_;
};

}  // namespace

Source open_sigmf(const fs::path& metadata_path) {
  const InputFile metadata(metadata_path);
  if (metadata.size() > max_json_bytes) {
    fail(ErrorKind::io, "the metadata is larger than {} MiB", max_json_bytes >> 20);
  }
  const std::string json(text_of(bytes_of(metadata.contents())));
  SigmfDescription description = parse_sigmf(json);
  const SharedInput data = open_data(metadata_path, description);
  Source source = {
      .info = {.channels = description.channels,
               .fs = description.fs,
               .sample_format = description.datatype.format,
               .is_complex = description.datatype.is_complex,
               .metadata = {.sigmf = json, .center_frequency = description.center_frequency}},
      .is_big_endian = description.datatype.is_big_endian};

  std::int64_t other_bytes = description.trailing_bytes;
  require_stored(static_cast<double>(other_bytes), data->size());
  std::erase_if(description.captures,
                [](const auto& capture) { return capture.header_bytes == 0; });
  for (const SigmfCapture& capture : description.captures) {
    other_bytes += capture.header_bytes;
    require_stored(static_cast<double>(other_bytes), data->size());
  }
  const std::int64_t size = frame_bytes(source.info);
  if (const std::int64_t rest = (data->size() - other_bytes) % size; rest != 0) {
    fail(ErrorKind::io, "the data is truncated: its last frame has {} of {} bytes", rest, size);
  }
  source.info.frames = (data->size() - other_bytes) / size;
  source.read = skipping_headers(data, description.captures, size);
  if (description.sha512 && other_bytes == 0) {
    source.read = checking_hash(source.read, source.info, *description.sha512);
  }
  if (description.frames_described > source.info.frames) {
    source.notes.push_back(
        fmt::format("its metadata speaks of {} frames, but the data has {} and may be truncated",
                    description.frames_described, source.info.frames));
  }
  return source;
}

std::unique_ptr<Sink> create_sigmf(const fs::path& path, const SignalInfo& info) {
  return std::make_unique<SigmfSink>(path, info);
}

}  // namespace abreast::io
