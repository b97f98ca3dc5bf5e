// The chunks of a WAV file beside its format and samples. They are carried as they are, since
// libsndfile drops the names of cues, all cues and loops of RF64, and what it does not know.
#pragma once

#include "abreast/io/signal.hpp"
#include "io/signal/rate_change.hpp"
#include "io/signal/wav_layout.hpp"

namespace abreast::io {

/// Fills the tags and the chunks.
void read_wav_metadata(const InputFile& file, const WavLayout& layout, SignalMetadata& metadata);

/// The tags and chunks, as they follow the samples.
std::vector<std::uint8_t> wav_metadata_bytes(const SignalMetadata& metadata);

/// Moves positions. A chunk that may hold some that cannot be moved joins `unread`.
void resample_wav_chunks(SignalMetadata& metadata, RateChange change);

bool wav_holds_tag(const std::string& name);

/// For messages: "the cue points", "the iXML chunk".
std::string description_of(const WavChunk& chunk);

}  // namespace abreast::io
