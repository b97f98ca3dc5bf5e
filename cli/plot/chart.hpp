// Line charts as pictures.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace abreast::cli {

/// A value that is not finite, or on a logarithmic axis not above 0, leaves a gap.
struct Series {
  std::string name;  ///< The names serve as the chart's legend, and as the label of its y axis.
  std::vector<double> x;
  std::vector<double> y;
};

struct Chart {
  std::string title = {};
  std::string x_label = {};
  std::vector<Series> series = {};
  /// Values that the y axis includes, beside those of the series.
  std::vector<double> y_includes = {};
  bool y_is_logarithmic = false;
};

/// Writes rows of charts under a heading, in the format of the extension.
void write_charts(const std::filesystem::path& path, const std::string& heading,
                  const std::vector<std::vector<Chart>>& rows);

}  // namespace abreast::cli
