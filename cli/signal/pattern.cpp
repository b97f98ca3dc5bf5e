#include "cli/signal/pattern.hpp"

#include "abreast/signal/correlate.hpp"
#include "cli/errors.hpp"
#include "cli/matrix.hpp"
#include "cli/signal/blocks.hpp"
#include "cli/terminal.hpp"
#include "core/views.hpp"

namespace abreast::cli {
namespace {

View channel_of(const View& block, std::int64_t channel) {
  return {slice(block, 1, channel, channel).data(),
          block.dtype(),
          {frames_in(block)},
          {block.strides()[0]}};
}

/// The recordings' options only say what the pattern's own name and header leave open.
io::SignalReadOptions pattern_options(const std::string& path,
                                      const io::SignalReadOptions& recordings) {
  io::SignalReadOptions options = {.axis = recordings.axis};
  if (io::signal_format_for(path) == io::SignalFormat::raw && !io::raw_type_for(path)) {
    if (recordings.raw && recordings.channels > 1) {
      throw UsageError(
          "the pattern '{}' may have one channel or {}; for one, name it by its type, as in "
          ".cs16 or .f32, and for more use .npy or .wav",
          path, recordings.channels);
    }
    options.raw = recordings.raw;
  }
  options.iq = recordings.iq && io::SignalReader(path, options).info().channels % 2 == 0;
  return options;
}

}  // namespace

Pattern::Pattern(const std::string& value, const io::SignalReadOptions& options) {
  if (io::signal_format_for(io::main_file_of(value))) {
    const io::Signal signal = io::read_signal(value, pattern_options(value, options));
    for (const std::string& note : signal.notes) print_warning(value, note);
    samples_ = signal.samples;
    fs_ = signal.info.fs;
  } else {
    samples_ = column_of(load_vector(value), DType::float64);
  }
  if (frames() == 0) throw Failure("the pattern '{}' has no samples", value);
}

void Pattern::check_fits(const io::SignalInfo& recording) const {
  if (fs_ && recording.fs && fs_ != recording.fs) {
    throw Failure("its rate is {} Hz, but the pattern's is {} Hz; resample one of them",
                  *recording.fs, *fs_);
  }
  const std::int64_t channels = samples_.shape()[1];
  if (channels != 1 && channels != recording.channels) {
    throw Failure("the pattern has {} channels; it must have one, or the recording's {}", channels,
                  recording.channels);
  }
}

Array Pattern::correlate(const View& stretch, bool normalized, const Execution& execution) const {
  if (!normalized) {
    return signal::correlate(stretch, {.in2 = samples_, .mode = signal::Mode::valid, .axis = 0},
                             execution);
  }
  const auto against = [&](const View& signals, std::int64_t channel) {
    return signal::normalized_correlate(
        signals, {.pattern = channel_of(samples_, channel), .axis = 0}, execution);
  };
  const std::int64_t channels = samples_.shape()[1];
  if (channels == 1) return against(stretch, 0);
  Array all;
  for (std::int64_t channel = 0; channel < channels; ++channel) {
    const Array one = against(slice(stretch, 1, channel, channel + 1), channel);
    if (channel == 0) all = Array::empty({frames_in(one), channels}, one.dtype());
    copy(one, slice(all, 1, channel, channel + 1));
  }
  return all;
}

}  // namespace abreast::cli
