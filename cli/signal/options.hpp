// The options that the signal commands share.
#pragma once

#include "abreast/io/signal.hpp"
#include "abreast/signal/window.hpp"
#include "cli/batch.hpp"

namespace abreast::cli {

struct SignalOptions {
  BatchOptions batch;
  io::SignalReadOptions read;
  io::SignalWriteOptions write;
};

/// --fs, --raw, --channels, --axis and --iq.
std::vector<Option> reading_options(io::SignalReadOptions& options);

Option sample_format_option(std::string_view fallback, io::SignalWriteOptions& options);

/// All of the above and `batch_options`, for a command that turns signals into signals.
std::vector<Option> converting_options(SignalOptions& options);

double parse_positive(std::string_view text);

/// An option whose value is a finite number above 0.
Option positive_option(std::string name, std::string placeholder, std::string help,
                       std::optional<double>& value);

int parse_count(std::string_view text, int least);

/// An option whose value is a whole number, `least` or more.
template <class Count>
Option count_option(std::string name, std::string help, int least, Count& value) {
  return {std::move(name), "N", std::move(help),
          [least, &value](const std::string& text) { value = parse_count(text, least); }};
}

/// Takes a name, or "kaiser,BETA".
Option window_option(std::string_view fallback, std::optional<signal::Window>& window);

}  // namespace abreast::cli
