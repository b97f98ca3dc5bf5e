#include "io/signal/wav_metadata.hpp"

#include <array>

namespace abreast::io {
namespace {

constexpr std::int64_t max_chunk_bytes = 64 << 20;

struct InfoTag {
  std::string_view id;
  std::string_view name;
};

/// The others go by their ids.
constexpr auto info_tags = std::to_array<InfoTag>({{"INAM", "title"},
                                                   {"IART", "artist"},
                                                   {"IPRD", "album"},
                                                   {"ICMT", "comment"},
                                                   {"ICOP", "copyright"},
                                                   {"ICRD", "date"},
                                                   {"IGNR", "genre"},
                                                   {"ISFT", "software"},
                                                   {"ITRK", "tracknumber"}});

/// Padding, and summaries of the samples, which would be wrong for other samples.
constexpr auto disposable_ids = std::to_array<std::string_view>(
    {"JUNK", "junk", "PAD ", "FLLR", "fact", "PEAK", "levl", "MD5 ", "ovwf", "DGDA"});
/// Known to hold no position or rate.
constexpr auto timeless_ids =
    std::to_array<std::string_view>({"id3 ", "ID3 ", "inst", "acid", "DISP", "CSET", "chna"});

bool is_among(std::span<const std::string_view> ids, std::string_view id) {
  return std::ranges::find(ids, id) != ids.end();
}

bool is_list(const WavChunk& chunk, std::string_view type) {
  return chunk.id == "LIST" && text_of(chunk.bytes).starts_with(type);
}

/// Calls `use(id, contents)` for each chunk in a LIST.
template <class Use>
void for_each_item(MutableBytes list, const Use& use) {
  for (std::size_t at = 4; at + 8 <= list.size();) {
    const std::size_t size =
        std::min<std::size_t>(load_little_endian(list.subspan(at + 4, 4)), list.size() - at - 8);
    use(text_of(list.subspan(at, 4)), list.subspan(at + 8, size));
    at += 8 + size;
    // The byte that pads an odd size is sometimes missing.
    if (size % 2 == 1 && at < list.size() && list[at] == 0) ++at;
  }
}

void append_chunk(std::vector<std::uint8_t>& bytes, std::string_view id, Bytes contents) {
  if (id.size() != 4) fail(ErrorKind::value, "a chunk's id is '{}'; it must have 4 letters", id);
  bytes.insert(bytes.end(), id.begin(), id.end());
  append_little_endian(bytes, contents.size(), 4);
  bytes.insert(bytes.end(), contents.begin(), contents.end());
  if (contents.size() % 2 == 1) bytes.push_back(0);
}

std::string_view info_id_of(std::string_view name) {
  const auto* known = std::ranges::find(info_tags, name, &InfoTag::name);
  return known != info_tags.end() ? known->id : name;
}

void read_tags(WavChunk& list, SignalMetadata& metadata) {
  for_each_item(list.bytes, [&](std::string_view id, Bytes contents) {
    const auto* known = std::ranges::find(info_tags, id, &InfoTag::id);
    const std::string_view text = text_of(contents).substr(0, text_of(contents).find('\0'));
    if (text.empty()) return;
    metadata.tags[std::string(known != info_tags.end() ? known->name : id)] = text;
  });
}

/// Version 2 of bext has five measures of loudness, which other samples would not bear out.
void forget_loudness(MutableBytes bext) {
  constexpr std::size_t version = 346;
  constexpr std::size_t first = 412;
  constexpr std::size_t end = 422;
  constexpr std::uint16_t not_measured = 0x7FFF;
  if (bext.size() < end || load_little_endian(bext.subspan(version, 2)) < 2) return;
  for (std::size_t at = first; at < end; at += 2) {
    store_little_endian(bext.subspan(at, 2), not_measured);
  }
}

/// Rescales the numbers of a chunk, and remembers if one did not fit.
class PositionMover {
 public:
  explicit PositionMover(RateChange change) : change_(change) {}

  bool move(WavChunk& chunk) {
    const MutableBytes bytes = chunk.bytes;
    if (chunk.id == "bext") {
      move_time_reference(bytes);
    } else if (chunk.id == "cue ") {
      for_each_record(bytes, 0, 4, [&](MutableBytes cue) {
        move_position(cue.subspan(4, 4));
        move_position(cue.subspan(20, 4));
      });
    } else if (chunk.id == "smpl") {
      move_loops(bytes);
    } else if (is_list(chunk, "adtl")) {
      for_each_item(bytes, [&](std::string_view id, MutableBytes item) {
        if (id == "ltxt" && item.size() >= 8) move_position(item.subspan(4, 4));
      });
    } else {
      return is_among(timeless_ids, chunk.id);
    }
    return fits_;
  }

 private:
  static constexpr std::size_t record_bytes = 24;

  template <class Use>
  static void for_each_record(MutableBytes bytes, std::size_t count_at, std::size_t first,
                              const Use& use) {
    if (bytes.size() < first) return;
    const std::size_t count = std::min<std::size_t>(load_little_endian(bytes.subspan(count_at, 4)),
                                                    (bytes.size() - first) / record_bytes);
    for (std::size_t i = 0; i < count; ++i) use(bytes.subspan(first + i * record_bytes));
  }

  void store(MutableBytes field, std::uint64_t value) {
    fits_ = fits_ && value <= UINT32_MAX;
    store_little_endian(field, value);
  }
  void move_position(MutableBytes field) {
    store(field, change_.nearest(load_little_endian(field)));
  }

  void move_time_reference(MutableBytes bext) const {
    constexpr std::size_t at = 338;
    if (bext.size() < at + 8) return;
    const MutableBytes field = bext.subspan(at, 8);
    store_little_endian(field, change_.nearest(load_little_endian_64(field)));
  }

  void move_loops(MutableBytes sampler) {
    constexpr std::size_t first_loop = 36;
    if (sampler.size() < first_loop) return;
    const MutableBytes nanoseconds = sampler.subspan(8, 4);
    store(nanoseconds,
          RateChange{change_.down, change_.up}.nearest(load_little_endian(nanoseconds)));
    for_each_record(sampler, 28, first_loop, [&](MutableBytes loop) {
      const MutableBytes first = loop.subspan(8, 4);
      const MutableBytes last = loop.subspan(12, 4);
      move_position(first);
      const std::uint64_t end = change_.nearest(load_little_endian(last) + std::uint64_t{1});
      store(last, std::max(end, load_little_endian(first) + std::uint64_t{1}) - 1);
    });
  }

  RateChange change_;
  bool fits_ = true;
};

}  // namespace

bool wav_holds_tag(const std::string& name) {
  const std::string_view id = info_id_of(name);
  return id.size() == 4 && id[0] >= 'A' && id[0] <= 'Z';
}

std::string description_of(const WavChunk& chunk) {
  if (chunk.id == "bext") return "the broadcast data";
  if (chunk.id == "cue ") return "the cue points";
  if (chunk.id == "smpl") return "the loops";
  if (is_list(chunk, "adtl")) return "the names of the cues";
  return fmt::format("the {} chunk", chunk.id.substr(0, chunk.id.find(' ')));
}

void read_wav_metadata(const InputFile& file, const WavLayout& layout, SignalMetadata& metadata) {
  for (const ChunkPlace& place : layout.others) {
    if (is_among(disposable_ids, place.id)) continue;
    WavChunk chunk = {place.id, {}};
    // Outputs are little-endian, and only a chunk's own program knows which bytes to swap.
    if (layout.is_big_endian || place.size > max_chunk_bytes || place.id == "data") {
      metadata.unread.push_back(description_of(chunk));
      continue;
    }
    chunk.bytes = contents_of(file, place);
    if (is_list(chunk, "INFO")) {
      read_tags(chunk, metadata);
    } else {
      metadata.chunks.push_back(std::move(chunk));
    }
  }
}

std::vector<std::uint8_t> wav_metadata_bytes(const SignalMetadata& metadata) {
  std::vector<std::uint8_t> bytes;
  if (!metadata.tags.empty()) {
    std::vector<std::uint8_t> list = {'I', 'N', 'F', 'O'};
    for (const auto& [name, text] : metadata.tags) {
      append_chunk(list, info_id_of(name), bytes_of(text + '\0'));
    }
    append_chunk(bytes, "LIST", list);
  }
  for (WavChunk chunk : metadata.chunks) {
    if (chunk.id == "bext") forget_loudness(chunk.bytes);
    append_chunk(bytes, chunk.id, chunk.bytes);
  }
  return bytes;
}

void resample_wav_chunks(SignalMetadata& metadata, RateChange change) {
  for (WavChunk& chunk : std::exchange(metadata.chunks, {})) {
    if (PositionMover(change).move(chunk)) {
      metadata.chunks.push_back(std::move(chunk));
    } else {
      metadata.unread.push_back(description_of(chunk));
    }
  }
}

}  // namespace abreast::io
