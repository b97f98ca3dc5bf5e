#include "cli/json.hpp"

#include <nlohmann/json.hpp>

#include "abreast/core/runtime.hpp"
#include "cli/terminal.hpp"

namespace abreast::cli {
namespace {

using Json = nlohmann::ordered_json;

Json with_fields(Json object, const JsonRecord& record);

Json converted(const auto& value) { return value; }

Json converted(const std::vector<JsonRecord>& records) {
  Json list = Json::array();
  for (const JsonRecord& record : records) list.push_back(with_fields(Json::object(), record));
  return list;
}

Json with_fields(Json object, const JsonRecord& record) {
  for (const auto& [key, field] : record) {
    object[key] = std::visit([](const auto& value) { return converted(value); }, field);
  }
  return object;
}

}  // namespace

void print_json(const JsonRecord& report) {
  const Json document = with_fields({{"version", version()}}, report);
  print(document.dump(2, ' ', false, Json::error_handler_t::replace) + '\n');
}

}  // namespace abreast::cli
