// The JSON of a SigMF recording. Keys that are not named here pass through unchanged.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/signal/rate_change.hpp"
#include "io/signal/sample_format.hpp"

namespace abreast::io {

struct SigmfCapture {
  std::int64_t first_frame = 0;   ///< In this recording's data.
  std::int64_t header_bytes = 0;  ///< What precedes that frame and is no sample.
};

struct SigmfDescription {
  RawType datatype;
  int channels = 1;
  std::optional<double> fs;
  std::optional<double> center_frequency;
  std::optional<std::string> sha512;
  std::optional<std::string> dataset;  ///< The name of a data file that is not of SigMF's making.
  std::int64_t trailing_bytes = 0;
  std::vector<SigmfCapture> captures;
  /// How many frames the captures and annotations speak of.
  std::int64_t frames_described = 0;
};

SigmfDescription parse_sigmf(const std::string& json);

/// The JSON for little-endian samples of `info`, in a data file of their own.
std::string sigmf_json(const SignalInfo& info, const std::optional<std::string>& sha512);

/// Moves every position.
std::string resampled_sigmf(const std::string& json, RateChange change);

}  // namespace abreast::io
