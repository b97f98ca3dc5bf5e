// The measurements of `shape evaluate`, as a table, as JSON and as charts.
#pragma once

#include <span>

#include "abreast/shape/evaluate.hpp"
#include "cli/json.hpp"
#include "cli/plot/chart.hpp"

namespace abreast::cli {

using Measurements = std::span<const shape::Measurement>;

std::string table_of(Measurements measurements);
std::vector<JsonRecord> records_of(Measurements measurements);
/// A column for each sweep. An error that was not measured or is always 0 gets no row.
std::vector<std::vector<Chart>> charts_of(Measurements measurements);

}  // namespace abreast::cli
