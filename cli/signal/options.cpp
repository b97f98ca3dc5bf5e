#include "cli/signal/options.hpp"

#include "cli/errors.hpp"

namespace abreast::cli {

double parse_positive(std::string_view text) {
  const double value = to_number(text).value_or(0);
  if (value > 0) return value;
  throw UsageError("'{}' is not a number above 0, such as 48000 or 2.4e6", text);
}

Option positive_option(std::string name, std::string placeholder, std::string help,
                       std::optional<double>& value) {
  return {std::move(name), std::move(placeholder), std::move(help),
          [&value](const std::string& text) { value = parse_positive(text); }};
}

int parse_count(std::string_view text, int least) {
  int count = 0;
  parse(text, count);
  if (count < least) throw UsageError("{} is too small; it must be {} or more", count, least);
  return count;
}

Option window_option(std::string_view fallback, std::optional<signal::Window>& window) {
  return {"--window", "NAME",
          fmt::format("hann, hamming, blackman, kaiser,BETA and others [{}]", fallback),
          [&window](const std::string& text) {
            const std::size_t comma = text.find(',');
            std::optional<double> parameter;
            if (comma != std::string::npos) parse(text.substr(comma + 1), parameter);
            window = signal::parse_window(text.substr(0, comma), parameter);
          }};
}

std::vector<Option> reading_options(io::SignalReadOptions& options) {
  return {positive_option("--fs", "HZ", "The sample rate of inputs that state none", options.fs),
          {"--raw", "TYPE", "The type of raw inputs: cu8, cs16, cf32, s16... [by extension]",
           [&options](const std::string& text) { options.raw = io::parse_raw_type(text); }},
          count_option("--channels", "The channels of raw inputs [1]", 1, options.channels),
          option("--axis", "N", "The axis of time in .npy inputs [0, if it is the longer]",
                 options.axis),
          flag("--iq", "Take each pair of real channels for I and Q", options.iq)};
}

Option sample_format_option(std::string_view fallback, io::SignalWriteOptions& options) {
  return {"--sample-format", "TYPE",
          fmt::format("Of outputs: int16, int24, float32... [{}]", fallback),
          [&options](const std::string& text) {
            options.sample_format = io::parse_sample_format(text);
          }};
}

std::vector<Option> converting_options(SignalOptions& options) {
  return joined({reading_options(options.read),
                 {sample_format_option("each input's own", options.write)},
                 batch_options(options.batch)});
}

}  // namespace abreast::cli
