#pragma once

#include <cstdint>
#include <vector>

#include "cli/plot/chart.hpp"

namespace abreast::cli {

/// A chart tells this many channels apart.
inline constexpr int most_plotted_channels = 5;

/// The lowest and highest of a long sequence in each column of a chart, so that no peak is lost.
class Envelope {
 public:
  explicit Envelope(std::int64_t length);

  /// Takes the values in order. NaN is left out.
  void add(double value) {
    if (left_in_column_-- == 0) start_column();
    Column& column = columns_.back();
    if (value < column.low.value) column.low = {count_, value};
    if (value > column.high.value) column.high = {count_, value};
    ++count_;
  }

  /// Value i lies at x = `first_x` + i * `step`.
  Series series(std::string name, double first_x, double step) const;

 private:
  struct Point {
    std::int64_t index;
    double value;
  };
  struct Column {
    Point low;
    Point high;
  };

  void start_column();

  std::int64_t per_column_;
  std::int64_t left_in_column_ = 0;
  std::int64_t count_ = 0;
  std::vector<Column> columns_;
};

/// The name of a channel's series, which says what is plotted if it is the first.
std::string series_name(std::string_view quantity, int channel, int channels);

}  // namespace abreast::cli
