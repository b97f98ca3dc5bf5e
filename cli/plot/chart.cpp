#include "cli/plot/chart.hpp"

#include <algorithm>
#include <cmath>

#include "cli/image_files.hpp"
#include "cli/plot/axis.hpp"
#include "cli/plot/text.hpp"

namespace abreast::cli {
namespace {

using image::Canvas;
using image::Color;

constexpr Color paper = {255, 255, 255};
constexpr Color ink = {35, 35, 40};
constexpr Color faint_ink = {105, 105, 112};
constexpr Color grid = {228, 228, 232};
/// Okabe and Ito's colours, which the colour-blind can tell apart.
constexpr std::array<Color, 5> palette = {
    {{0, 114, 178}, {213, 94, 0}, {0, 158, 115}, {204, 121, 167}, {230, 159, 0}}};

// In pixels.
constexpr int heading_height = 56;
constexpr int least_row_width = 900;
constexpr int least_cell_width = 330;
constexpr int left_margin = 62;
constexpr int right_margin = 24;
constexpr int title_height = 26;
constexpr int legend_height = 28;
constexpr int bottom_margin = 58;

/// Where a chart's data goes.
struct Frame {
  double left;
  double top;
  double width;
  double height;

  double x(double position) const { return left + position * width; }
  double y(double position) const { return top + (1 - position) * height; }
};

bool can_show(double value, bool is_logarithmic) {
  return std::isfinite(value) && (value > 0 || !is_logarithmic);
}

Axis axis_for(const Chart& chart, std::vector<double> Series::* member, std::vector<double> values,
              bool is_logarithmic) {
  for (const Series& series : chart.series) {
    values.insert(values.end(), (series.*member).begin(), (series.*member).end());
  }
  std::erase_if(values, [&](double value) { return !can_show(value, is_logarithmic); });
  if (values.empty()) values = {1};
  return {std::ranges::min(values), std::ranges::max(values), is_logarithmic};
}

void draw_axes(Canvas& canvas, const Frame& frame, const Axis& across, const Axis& up) {
  for (const auto& [position, label] : across.ticks()) {
    const double x = std::round(frame.x(position));
    canvas.line(x, frame.y(0), x, frame.y(1), {grid});
    canvas.line(x, frame.y(0), x, frame.y(0) + 4, {faint_ink});
    draw_text(canvas, x, frame.y(0) + 15, label, {.color = faint_ink, .anchor = 0.5});
  }
  for (const auto& [position, label] : up.ticks()) {
    const double y = std::round(frame.y(position));
    canvas.line(frame.x(0), y, frame.x(1), y, {grid});
    canvas.line(frame.x(0) - 4, y, frame.x(0), y, {faint_ink});
    draw_text(canvas, frame.x(0) - 8, y, label, {.color = faint_ink, .anchor = 1});
  }
  canvas.line(frame.x(0), frame.y(0), frame.x(1), frame.y(0), {faint_ink});
  canvas.line(frame.x(0), frame.y(0), frame.x(0), frame.y(1), {faint_ink});
}

void draw_chart(Canvas& canvas, const Frame& frame, const Chart& chart) {
  constexpr double least_gap_for_dots = 12;
  const Axis across = axis_for(chart, &Series::x, {}, false);
  const Axis up = axis_for(chart, &Series::y, chart.y_includes, chart.y_is_logarithmic);
  draw_axes(canvas, frame, across, up);
  draw_text(canvas, frame.left, frame.top - legend_height - title_height / 2.0, chart.title,
            {.color = ink, .size = 20});
  draw_text(canvas, frame.x(0.5), frame.y(0) + 35, chart.x_label, {.color = ink, .anchor = 0.5});

  double legend_x = frame.left;
  for (std::size_t index = 0; index < chart.series.size(); ++index) {
    legend_x += 18 + draw_text(canvas, legend_x, frame.top - 15, chart.series[index].name,
                               {palette[index % palette.size()], 15});
  }
  // The first series comes last, and so lies on top.
  for (std::size_t index = chart.series.size(); index-- > 0;) {
    const Series& series = chart.series[index];
    const Color color = palette[index % palette.size()];
    const bool has_dots = series.x.size() * least_gap_for_dots < frame.width;
    double last_x = NAN;
    double last_y = NAN;
    for (std::size_t i = 0; i < series.x.size(); ++i) {
      const double x = frame.x(across.position(series.x[i]));
      const double y = frame.y(up.position(series.y[i]));
      canvas.line(last_x, last_y, x, y, {color, 2});
      if (has_dots) canvas.line(x, y, x, y, {color, 6});
      last_x = x;
      last_y = y;
    }
  }
}

int top_margin(const std::vector<Chart>& row) {
  const auto has_title = [](const Chart& chart) { return !chart.title.empty(); };
  return legend_height + (std::ranges::any_of(row, has_title) ? title_height : 0);
}

}  // namespace

void write_charts(const std::filesystem::path& path, const std::string& heading,
                  const std::vector<std::vector<Chart>>& rows) {
  const int frame_height = rows.size() == 1 ? 400 : 170;
  std::int64_t width = least_row_width;
  std::int64_t height = heading_height;
  for (const std::vector<Chart>& row : rows) {
    width = std::max(width, std::ssize(row) * least_cell_width);
    height += top_margin(row) + frame_height + bottom_margin;
  }

  Canvas canvas(height, width, paper);
  draw_text(canvas, left_margin, heading_height / 2.0, heading, {.color = ink, .size = 18});
  double top = heading_height;
  for (const std::vector<Chart>& row : rows) {
    top += top_margin(row);
    for (std::size_t column = 0; column < row.size(); ++column) {
      const double cell = std::floor(static_cast<double>(width) / row.size());
      draw_chart(canvas,
                 {column * cell + left_margin, top, cell - left_margin - right_margin,
                  static_cast<double>(frame_height)},
                 row[column]);
    }
    top += frame_height + bottom_margin;
  }
  write_picture(path, std::array<View, 1>{canvas.pixels()});
}

}  // namespace abreast::cli
