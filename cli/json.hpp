// What `--json` prints, as plain data, so that only json.cpp has to compile the JSON library.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace abreast::cli {

struct JsonValue;
using JsonRecord = std::vector<std::pair<std::string, JsonValue>>;

struct JsonValue : std::variant<std::string, std::int64_t, double, std::vector<std::int64_t>,
                                std::vector<double>, std::vector<std::string>,
                                std::vector<std::vector<double>>, std::vector<JsonRecord>> {
  using variant::variant;
};

/// Prints `report`, after "version". Bytes that are not UTF-8 become U+FFFD, and NaN null.
void print_json(const JsonRecord& report);

}  // namespace abreast::cli
