#include "cli/signal/spectrum_report.hpp"

#include <fmt/format.h>
#include <strings.h>

#include <algorithm>
#include <cmath>

#include "abreast/io.hpp"
#include "cli/signal/envelope.hpp"
#include "cli/signal/peaks.hpp"
#include "cli/termination.hpp"
#include "core/file/errors.hpp"
#include "core/file/output_file.hpp"
#include "core/views.hpp"

namespace abreast::cli {
namespace {

double decibels(double power) { return 10 * std::log10(power); }

double step_of(const Density& density) {
  return (density.frequencies.back() - density.frequencies.front()) /
         static_cast<double>(density.frequencies.size() - 1);
}

bool is_csv(const std::filesystem::path& path) {
  return ::strcasecmp(path.extension().c_str(), ".csv") == 0;
}

/// Where a parabola through the decibels of a bin and its neighbours has its top, in bins from it.
double offset_of_top(const Density& density, std::int64_t bin, int channel) {
  if (bin == 0 || bin + 1 == std::ssize(density.frequencies)) return 0;
  const auto level = [&](int side) { return decibels(density.at(bin + side, channel)); };
  const double offset = (level(-1) - level(1)) / (2 * (level(-1) - 2 * level(0) + level(1)));
  return std::isfinite(offset) ? offset : 0;
}

struct Unit {
  double hertz;
  std::string_view name;
};

Unit unit_for(double hertz) {
  for (const Unit unit : {Unit{1e9, "GHz"}, Unit{1e6, "MHz"}, Unit{1e3, "kHz"}}) {
    if (std::abs(hertz) >= 2 * unit.hertz) return unit;
  }
  return {1, "Hz"};
}

struct FrequencyAxis {
  std::string label;
  double origin = 0;
  double unit = 1;
};

FrequencyAxis axis_for(const Density& density) {
  if (!density.is_in_hertz) return {"frequency, cycles per sample"};
  const double span = density.frequencies.back() - density.frequencies.front();
  const Unit unit =
      unit_for(std::abs(density.center) + (density.frequencies.back() - density.center));
  // The labels of a narrow band far from 0 would all have the same six digits.
  if (span > 5e-4 * std::abs(density.center))
    return {fmt::format("frequency, {}", unit.name), 0, unit.hertz};
  const Unit fine = unit_for(span / 2);
  return {fmt::format("{} from {:.12g} {}", fine.name, density.center / unit.hertz, unit.name),
          density.center, fine.hertz};
}

void write_csv(const std::filesystem::path& path, const Density& density) {
  std::string text = density.is_in_hertz ? "frequency_hz" : "cycles_per_sample";
  for (int channel = 0; channel < density.channels(); ++channel)
    text += fmt::format(",density_{}", channel);
  for (std::int64_t bin = 0; bin < std::ssize(density.frequencies); ++bin) {
    text += fmt::format("\n{}", density.frequencies[bin]);
    for (int channel = 0; channel < density.channels(); ++channel) {
      text += fmt::format(",{}", density.at(bin, channel));
    }
  }
  naming_file("spectrum", path, [&] {
    OutputFile file(path);
    file.write(bytes_of(text + '\n'));
    file.commit();
  });
}

}  // namespace

SpectralPeaks highest_peaks(const Density& density, int count) {
  constexpr int lobe_bins = 3;
  const bool has_channels = density.channels() > 1;
  // One digit finer than the bins.
  const int digits = std::max(1 - static_cast<int>(std::floor(std::log10(step_of(density)))), 0);
  const auto row = [&](const auto& channel, std::string_view frequency, std::string_view level) {
    return fmt::format("{}{:>18}{:>10}\n", has_channels ? fmt::format("{:>9}", channel) : "",
                       frequency, level);
  };
  SpectralPeaks peaks;
  for (int channel = 0; channel < density.channels(); ++channel) {
    PeakFinder finder(count, lobe_bins);
    for (std::int64_t bin = 0; bin < std::ssize(density.frequencies); ++bin) {
      finder.add({bin, density.at(bin, channel)});
    }
    for (const Peak& peak : finder.finish()) {
      const double frequency = density.frequencies[peak.index] +
                               step_of(density) * offset_of_top(density, peak.index, channel);
      peaks.records.push_back({{"channel", std::int64_t{channel}},
                               {"frequency", frequency},
                               {"density_db", decibels(peak.height)}});
      peaks.table += row(channel, fmt::format("{:.{}f}", frequency, digits),
                         fmt::format("{:.1f}", decibels(peak.height)));
    }
  }
  if (!peaks.table.empty()) {
    peaks.table.insert(0, density.is_in_hertz ? row("channel", "Hz", "dB/Hz")
                                              : row("channel", "cycles/sample", "dB"));
  }
  return peaks;
}

void draw_density(const std::filesystem::path& path, const std::string& heading,
                  const Density& density) {
  // Below this there is only rounding, which would squeeze the rest of the chart.
  constexpr double range = 1e-18;
  const std::span powers(static_cast<const double*>(density.power.data()), density.power.size());
  const double least = range * std::ranges::max(powers);
  const FrequencyAxis axis = axis_for(density);
  Chart chart = {.x_label = axis.label};
  for (int channel = 0; channel < std::min(density.channels(), most_plotted_channels); ++channel) {
    Envelope envelope(std::ssize(density.frequencies));
    for (std::int64_t bin = 0; bin < std::ssize(density.frequencies); ++bin) {
      envelope.add(decibels(std::max(density.at(bin, channel), least)));
    }
    chart.series.push_back(envelope.series(
        series_name(density.is_in_hertz ? "dB/Hz" : "dB", channel, density.channels()),
        (density.frequencies.front() - axis.origin) / axis.unit, step_of(density) / axis.unit));
  }
  write_charts(path, heading, {{chart}});
}

const FileKind density_files = {[](const std::filesystem::path& path) {
                                  return is_csv(path) ||
                                         io::image_format_for(path) == io::ImageFormat::npy;
                                },
                                ".npy or .csv"};

void write_density(const std::filesystem::path& path, const Density& density) {
  const WritingOutput writing;
  if (is_csv(path)) return write_csv(path, density);
  const std::int64_t bins = std::ssize(density.frequencies);
  const Array table = Array::empty({bins, density.channels() + 1}, DType::float64);
  copy(View(density.frequencies.data(), {bins, 1}), slice(table, 1, 0, 1));
  copy(density.power, slice(table, 1, 1, density.channels() + 1));
  io::write_image(path, table);
}

}  // namespace abreast::cli
