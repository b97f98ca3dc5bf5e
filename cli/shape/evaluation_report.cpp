#include "cli/shape/evaluation_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace abreast::cli {
namespace {

using shape::Measurement;
using shape::Sweep;

std::string unit_of(Sweep sweep) {
  constexpr std::array units = {"sigma, % of the part's contrast", "sigma, pixels",
                                "% of the edges hidden", "objects", "% of the light lost"};
  return units.at(static_cast<std::size_t>(sweep));
}

std::vector<Measurements> by_sweep(Measurements rest) {
  std::vector<Measurements> sweeps;
  while (!rest.empty()) {
    const std::size_t count = std::ranges::count(rest, rest.front().sweep, &Measurement::sweep);
    sweeps.push_back(rest.first(count));
    rest = rest.subspan(count);
  }
  return sweeps;
}

std::string cell(double value, int decimals) {
  return std::isnan(value) ? "-" : fmt::format("{:.{}f}", value, decimals);
}

std::vector<double> column(Measurements measurements, double Measurement::* field) {
  std::vector<double> values;
  std::ranges::transform(measurements, std::back_inserter(values), field);
  return values;
}

struct Curve {
  std::string name;
  double Measurement::* field;
};

/// The charts of a row share their y axis.
std::vector<Chart> row_of(Measurements all, const std::vector<Curve>& curves, Chart style) {
  std::vector<Chart> row;
  for (const Measurements sweep : by_sweep(all)) {
    Chart& chart = row.emplace_back(style);
    chart.x_label = unit_of(sweep.front().sweep);
    for (const auto& [name, field] : curves) {
      chart.series.push_back({name, column(sweep, &Measurement::strength), column(sweep, field)});
    }
  }
  return row;
}

}  // namespace

std::string table_of(Measurements measurements) {
  constexpr std::string_view row = "{:>10} {:>7} {:>6} {:>12} {:>11} {:>9} {:>6}\n";
  std::string text = fmt::format(row, "strength", "recall", "false", "position, px", "angle, deg",
                                 "scale", "score");
  for (const Measurements sweep : by_sweep(measurements)) {
    text += fmt::format("{} ({})\n", name(sweep.front().sweep), unit_of(sweep.front().sweep));
    for (const Measurement& point : sweep) {
      text +=
          fmt::format(row, fmt::format("{:g}", point.strength), cell(point.recall, 2),
                      point.false_matches, cell(point.position_error, 4),
                      cell(point.angle_error, 4), cell(point.scale_error, 5), cell(point.score, 3));
    }
  }
  return text;
}

std::vector<JsonRecord> records_of(Measurements measurements) {
  std::vector<JsonRecord> records;
  for (const Measurement& point : measurements) {
    records.push_back({{"sweep", std::string(name(point.sweep))},
                       {"strength", point.strength},
                       {"recall", point.recall},
                       {"false_matches", point.false_matches},
                       {"position_error", point.position_error},
                       {"angle_error", point.angle_error},
                       {"scale_error", point.scale_error},
                       {"score", point.score}});
  }
  return records;
}

std::vector<std::vector<Chart>> charts_of(Measurements measurements) {
  std::vector<std::vector<Chart>> rows = {
      row_of(measurements, {{"recall", &Measurement::recall}, {"mean score", &Measurement::score}},
             {.y_includes = {0, 1}})};
  const std::vector<Measurements> sweeps = by_sweep(measurements);
  for (std::size_t i = 0; i < sweeps.size(); ++i) rows[0][i].title = name(sweeps[i].front().sweep);

  for (const Curve& curve : {Curve{"position error, RMS pixels", &Measurement::position_error},
                             Curve{"angle error, RMS degrees", &Measurement::angle_error},
                             Curve{"scale error, RMS", &Measurement::scale_error}}) {
    const std::vector<double> errors = column(measurements, curve.field);
    if (std::ranges::none_of(errors, [](double error) { return error > 0; })) continue;
    rows.push_back(row_of(measurements, {curve}, {.y_includes = errors, .y_is_logarithmic = true}));
  }
  return rows;
}

}  // namespace abreast::cli
