// The forms in which `abreast signal spectrum` gives a density.
#pragma once

#include <filesystem>
#include <span>

#include "abreast/core.hpp"
#include "cli/file_plan.hpp"
#include "cli/json.hpp"

namespace abreast::cli {

struct Density {
  std::vector<double> frequencies;
  Array power;              ///< float64, (frequencies, channels).
  bool is_in_hertz = true;  ///< Or else in cycles per sample.
  double center = 0;        ///< Has been added to the frequencies.

  int channels() const { return static_cast<int>(power.shape()[1]); }
  double at(std::int64_t bin, int channel) const {
    return static_cast<const double*>(power.data())[bin * channels() + channel];
  }
};

struct SpectralPeaks {
  std::vector<JsonRecord> records;
  std::string table;
};

SpectralPeaks highest_peaks(const Density& density, int count);

void draw_density(const std::filesystem::path& path, const std::string& heading,
                  const Density& density);

extern const FileKind density_files;

/// A row for each frequency, which is its first column.
void write_density(const std::filesystem::path& path, const Density& density);

}  // namespace abreast::cli
