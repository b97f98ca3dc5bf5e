#include "io/signal/wav_layout.hpp"

#include <array>
#include <optional>

#include "io/samples.hpp"

namespace abreast::io {
namespace {

constexpr std::int64_t first_chunk = 12;
constexpr std::int64_t largest_size = 0xFFFFFFFF;

/// What programs write for the size of the data when they cannot go back to it. SoX, GStreamer and
/// arecord use numbers at or just under 2^31.
bool is_placeholder(std::int64_t size) {
  return size == 0 || size == largest_size || (size >= 0x7FFF0000 && size <= 0x80000000);
}

std::int64_t end_of(const ChunkPlace& chunk) { return chunk.offset + chunk.size + chunk.size % 2; }

class ChunkWalker {
 public:
  ChunkWalker(const InputFile& file, bool is_big_endian)
      : file_(file), is_big_endian_(is_big_endian) {}

  /// The chunk whose header is at `offset`, if its id is text. It may reach past the file's end.
  std::optional<ChunkPlace> at(std::int64_t offset) const {
    std::array<std::uint8_t, 8> header = {};
    if (offset + 8 > file_.size()) return {};
    file_.read(offset, header);
    const Bytes id = Bytes(header).first(4);
    const Bytes size = Bytes(header).last(4);
    if (!std::ranges::all_of(id, [](std::uint8_t c) { return c >= ' ' && c <= '~'; })) return {};
    return ChunkPlace{std::string(text_of(id)), offset + 8,
                      is_big_endian_ ? load_big_endian(size) : load_little_endian(size)};
  }

  bool fits(const ChunkPlace& chunk) const { return chunk.size <= file_.size() - chunk.offset; }

  /// Whether the file's end or another chunk follows.
  bool ends_well(const ChunkPlace& chunk) const {
    if (!fits(chunk)) return false;
    const std::optional<ChunkPlace> next = at(end_of(chunk));
    return end_of(chunk) >= file_.size() || (next && fits(*next));
  }

 private:
  const InputFile& file_;
  bool is_big_endian_;
};

std::int64_t rf64_data_size(const InputFile& file, const ChunkPlace& sizes) {
  std::array<std::uint8_t, 8> size = {};
  file.read(sizes.offset + 8, size);
  return static_cast<std::int64_t>(std::min<std::uint64_t>(load_little_endian_64(size), INT64_MAX));
}

}  // namespace

bool is_wav(std::string_view head) {
  return (head.starts_with("RIFF") || head.starts_with("RIFX") || head.starts_with("RF64") ||
          head.starts_with("BW64")) &&
         (head.size() < first_chunk || head.substr(8).starts_with("WAVE"));
}

WavLayout read_wav_layout(const InputFile& file) {
  WavLayout layout;
  layout.is_big_endian = text_of(bytes_of(file.head(4))) == "RIFX";
  const ChunkWalker walker(file, layout.is_big_endian);
  std::optional<std::int64_t> large_size;
  std::int64_t offset = first_chunk;
  while (std::optional<ChunkPlace> chunk = walker.at(offset)) {
    if (chunk->id == "data" && layout.data.id.empty()) {
      const std::int64_t available = file.size() - chunk->offset;
      if (chunk->size == largest_size) chunk->size = large_size.value_or(largest_size);
      const bool has_overflowed = !large_size && available > largest_size;
      layout.was_streamed =
          (is_placeholder(chunk->size) || has_overflowed) && !walker.ends_well(*chunk);
      if (layout.was_streamed) chunk->size = available;
      require_stored(static_cast<double>(chunk->size), available);
      layout.data = *chunk;
    } else if (!walker.fits(*chunk)) {
      break;
    } else if (chunk->id == "ds64") {
      large_size = rf64_data_size(file, *chunk);
    } else if (chunk->id == "fmt ") {
      layout.format = *chunk;
    } else {
      layout.others.push_back(*chunk);
    }
    offset = end_of(*chunk);
    // Some programs leave out the byte that pads an odd size.
    if (chunk->size % 2 == 1 && !walker.ends_well(*chunk) && walker.at(offset - 1)) --offset;
  }
  if (layout.data.id.empty() || layout.format.id.empty()) {
    fail(ErrorKind::io, "the file is truncated or damaged: it has no {} chunk",
         layout.format.id.empty() ? "format" : "data");
  }
  layout.stray_bytes = std::max<std::int64_t>(file.size() - offset, 0);
  return layout;
}

std::vector<std::uint8_t> contents_of(const InputFile& file, const ChunkPlace& chunk) {
  std::vector<std::uint8_t> bytes(chunk.size);
  file.read(chunk.offset, bytes);
  return bytes;
}

}  // namespace abreast::io
