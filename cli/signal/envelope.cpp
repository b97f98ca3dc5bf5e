#include "cli/signal/envelope.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace abreast::cli {
namespace {

constexpr std::int64_t most_columns = 1600;

}  // namespace

Envelope::Envelope(std::int64_t length) : per_column_(length / most_columns + 1) {}

void Envelope::start_column() {
  columns_.push_back({{count_, INFINITY}, {count_, -INFINITY}});
  left_in_column_ = per_column_ - 1;
}

Series Envelope::series(std::string name, double first_x, double step) const {
  Series series = {std::move(name), {}, {}};
  const auto append = [&](const Point& point) {
    series.x.push_back(first_x + static_cast<double>(point.index) * step);
    series.y.push_back(point.value);
  };
  for (const auto& [low, high] : columns_) {
    append(low.index < high.index ? low : high);
    if (low.index != high.index) append(low.index < high.index ? high : low);
  }
  return series;
}

std::string series_name(std::string_view quantity, int channel, int channels) {
  if (channels == 1) return std::string(quantity);
  if (channel == 0) return fmt::format("{}: channel 0", quantity);
  const bool is_last_shown = channel + 1 == most_plotted_channels && channels > channel + 1;
  return fmt::format("channel {}{}", channel,
                     is_last_shown ? fmt::format(" (of {})", channels) : "");
}

}  // namespace abreast::cli
