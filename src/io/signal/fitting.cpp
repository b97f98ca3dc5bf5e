#include "io/signal/fitting.hpp"

#include <fmt/format.h>

#include <cmath>

#include "io/signal/containers.hpp"
#include "io/signal/file_names.hpp"
#include "io/signal/sample_format.hpp"
#include "io/signal/wav_metadata.hpp"

namespace abreast::io {
namespace {

namespace fs = std::filesystem;

std::string in_words(std::vector<std::string> items, std::string_view conjunction) {
  const std::string last = items.back();
  items.pop_back();
  return items.empty() ? last : fmt::format("{} {} {}", fmt::join(items, ", "), conjunction, last);
}

bool is_sound(SignalFormat format) {
  return format == SignalFormat::wav || format == SignalFormat::flac;
}

bool file_holds(SignalFormat file, SampleFormat format, bool is_complex) {
  const int size = size_of(format);
  const bool is_long_integer = size == 8 && !is_float(format);
  switch (file) {
    case SignalFormat::wav: return !is_long_integer && is_unsigned(format) == (size == 1);
    case SignalFormat::flac: return size <= 3 && !is_unsigned(format);
    case SignalFormat::sigmf: return !is_long_integer && size != 3;
    case SignalFormat::npy: return dtype_storing(format, is_complex).has_value();
    default: return true;
  }
}

bool is_lossless(SampleFormat from, SampleFormat to, bool are_counts) {
  if (is_float(from)) return is_float(to) && size_of(to) >= size_of(from);
  if (is_float(to)) return size_of(to) > size_of(from);
  if (!are_counts || is_unsigned(from) == is_unsigned(to)) return size_of(to) >= size_of(from);
  return is_unsigned(from) && size_of(to) > size_of(from);
}

class Fitter {
 public:
  Fitter(const fs::path& path, SignalFormat format, const SignalInfo& info)
      : file_(fmt::format("a {} file", path.extension().native())),
        fitted_{format, info, {}},
        raw_(raw_type_for(path)) {}

  FittedSignal fit(const SignalWriteOptions& options) && {
    if (raw_) check_raw_type();
    if (is_sound(format())) fit_sound();
    const SampleFormat source = info().sample_format;
    fit_sample_format(options.sample_format);
    fit_counts(source);
    fit_metadata();
    return std::move(fitted_);
  }

 private:
  SignalFormat format() const { return fitted_.format; }
  SignalInfo& info() { return fitted_.info; }

  void check_raw_type() {
    if (raw_->is_big_endian) fail(ErrorKind::value, "only little-endian samples are written");
    if (raw_->is_complex == info().is_complex) return;
    fail(ErrorKind::type, "{} cannot hold {} samples; use {}", file_,
         info().is_complex ? "complex" : "real", info().is_complex ? ".cf32" : ".f32 or .raw");
  }

  void fit_sound() {
    const bool is_flac = format() == SignalFormat::flac;
    if (info().is_complex) {
      info().is_complex = false;
      info().channels *= 2;
      fitted_.notes.push_back(file_ + " cannot hold complex samples; I and Q are a channel each");
    }
    if (info().channels > (is_flac ? 8 : 1024)) {
      fail(ErrorKind::value, "{} cannot hold {} channels; use .sigmf-meta or .npy", file_,
           info().channels);
    }
    if (!info().fs) fail(ErrorKind::value, "{} needs a sample rate; give fs", file_);
    const double rate = std::round(*info().fs);
    const bool rate_fits =
        is_flac ? rate <= 65535 || (rate <= 655350 && std::fmod(rate, 10) == 0) : rate <= INT32_MAX;
    // The tolerance is for the rounding of a rate that was computed.
    if (!rate_fits || std::abs(*info().fs - rate) > 1e-12 * rate) {
      fail(ErrorKind::value, "{} cannot hold a rate of {} Hz; use .sigmf-meta, or another rate",
           file_, *info().fs);
    }
    info().fs = rate;
  }

  /// Whether the file's integers will stand for themselves. No recorder has 64 bits.
  bool keeps_counts(SampleFormat source) {
    return info().metadata.integers_are_counts &&
           (format() == SignalFormat::npy || size_of(source) == 8);
  }

  SampleFormat default_sample_format() {
    const bool keeps_type = info().metadata.integers_are_counts || info().metadata.is_of_array;
    // Its integers would be read back as counts, at another level.
    const bool needs_floats = format() == SignalFormat::npy && !keeps_type;
    return needs_floats ? format_of(info().dtype()) : info().sample_format;
  }

  void fit_counts(SampleFormat source) {
    if (!info().metadata.integers_are_counts || is_float(source)) return;
    if (format() == SignalFormat::npy || info().sample_format == source) return;
    if (!keeps_counts(source)) {
      fitted_.full_scale = source;
    } else if (is_float(info().sample_format)) {
      fitted_.notes.push_back(fmt::format(
          "{} samples have no full scale; they keep their values, though full scale in {} is 1",
          name(source), file_));
    }
  }

  void fit_sample_format(std::optional<SampleFormat> wanted) {
    std::vector<SampleFormat> held;
    std::vector<std::string> names;
    for (const SampleFormat candidate : all_sample_formats) {
      if (raw_ ? candidate != raw_->format : !file_holds(format(), candidate, info().is_complex)) {
        continue;
      }
      held.push_back(candidate);
      names.emplace_back(name(candidate));
    }
    const SampleFormat own = wanted.value_or(default_sample_format());
    info().sample_format = own;
    if (std::ranges::count(held, own) > 0) return;

    const std::string obstacle =
        fmt::format("{} cannot hold {}{}", file_, info().is_complex ? "complex " : "", name(own));
    if (wanted) fail(ErrorKind::type, "{}; it holds {}", obstacle, in_words(names, "or"));
    const auto lossless = std::ranges::find_if(held, [&](SampleFormat candidate) {
      return is_lossless(own, candidate, keeps_counts(own));
    });
    info().sample_format = lossless != held.end() ? *lossless : held.back();
    // An extension such as .cs16 is itself the choice of a format.
    if (raw_) return;
    fitted_.notes.push_back(fmt::format("{}; the samples are {} {}", obstacle,
                                        lossless != held.end() ? "stored as" : "rounded to",
                                        name(info().sample_format)));
  }

  bool holds_tag(const std::string& tag, const std::string& text) const {
    if (format() == SignalFormat::wav) return wav_holds_tag(tag);
    return format() == SignalFormat::flac && flac_holds_tag(tag, text);
  }

  /// Mono and stereo go without saying, and FLAC has one layout for each number of channels.
  bool holds_speakers() {
    const std::uint32_t mask = info().metadata.channel_mask.value_or(0);
    if (format() == SignalFormat::wav) return true;
    if (info().metadata.is_ambisonic) return false;
    return mask == 0 || ((format() == SignalFormat::flac || info().channels <= 2) &&
                         mask == flac_channel_mask(info().channels));
  }

  void fit_metadata() {
    SignalMetadata& metadata = info().metadata;
    std::vector<std::string> lost;
    const bool is_bare = format() == SignalFormat::raw || format() == SignalFormat::npy;
    if (is_bare && info().fs) lost.push_back(fmt::format("the sample rate ({} Hz)", *info().fs));
    if (format() == SignalFormat::raw && info().channels > 1) {
      lost.push_back(fmt::format("the number of channels ({})", info().channels));
    }
    if (!holds_speakers()) lost.emplace_back("the speakers' places");
    for (auto& [tag, text] : std::exchange(metadata.tags, {})) {
      if (text.empty()) continue;
      if (holds_tag(tag, text)) {
        metadata.tags[tag] = std::move(text);
      } else {
        lost.push_back("the tag " + tag);
      }
    }
    if (format() != SignalFormat::wav) {
      std::ranges::transform(metadata.chunks, std::back_inserter(lost), description_of);
    }
    if (format() != SignalFormat::sigmf) {
      if (metadata.center_frequency) {
        lost.push_back(fmt::format("the centre frequency ({} Hz)", *metadata.center_frequency));
      }
      if (!metadata.sigmf.empty()) lost.emplace_back("SigMF's metadata");
    }
    if (!lost.empty()) fitted_.notes.push_back(file_ + " cannot hold " + in_words(lost, "or"));
    if (!metadata.unread.empty()) {
      fitted_.notes.push_back("not carried over: " + in_words(metadata.unread, "and"));
    }
  }

  std::string file_;  ///< For messages.
  FittedSignal fitted_;
  std::optional<RawType> raw_;
};

}  // namespace

FittedSignal fit_to_file(const fs::path& path, const SignalInfo& info,
                         const SignalWriteOptions& options) {
  const std::optional<SignalFormat> format = signal_format_for(path);
  if (!format) fail(ErrorKind::value, "the name must end in {}", known_signal_extensions);
  if (info.frames < 0) fail(ErrorKind::value, "frames is {}; it must be 0 or more", info.frames);
  require_valid(info.channels, info.fs);
  return Fitter(path, *format, info).fit(options);
}

}  // namespace abreast::io
