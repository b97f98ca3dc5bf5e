// Where the chunks of a WAV file lie. libsndfile would take a truncated file for a shorter one.
#pragma once

#include <string>
#include <vector>

#include "core/file/input_file.hpp"

namespace abreast::io {

struct ChunkPlace {
  std::string id;
  std::int64_t offset = 0;  ///< Of its contents.
  std::int64_t size = 0;
};

struct WavLayout {
  bool is_big_endian = false;
  ChunkPlace format;
  ChunkPlace data;
  /// The header was written before the length was known, so the samples run to the file's end.
  bool was_streamed = false;
  std::vector<ChunkPlace> others;
  std::int64_t stray_bytes = 0;  ///< After the last whole chunk.
};

/// Whether a file that starts with `head` is a RIFF, RIFX or RF64 file of sound.
bool is_wav(std::string_view head);

WavLayout read_wav_layout(const InputFile& file);

std::vector<std::uint8_t> contents_of(const InputFile& file, const ChunkPlace& chunk);

}  // namespace abreast::io
