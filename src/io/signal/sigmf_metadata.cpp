#include "io/signal/sigmf_metadata.hpp"

#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "core/fail.hpp"

namespace abreast::io {
namespace {

using Json = nlohmann::ordered_json;

/// Leaves room to add two.
constexpr double max_count = 0x1p62;

[[noreturn]] void refuse(const char* key, const Json& value, std::string_view allowed) {
  fail(ErrorKind::io, "{} is {}; it must be {}", key, value.dump(-1, ' ', true).substr(0, 60),
       allowed);
}

/// Null stands for a missing value, as Python's None does.
const Json* find(const Json& object, const char* key) {
  const auto found = object.find(key);
  return found == object.end() || found->is_null() ? nullptr : &*found;
}

std::optional<double> number_at(const Json& object, const char* key) {
  const Json* value = find(object, key);
  if (value == nullptr) return {};
  if (!value->is_number()) refuse(key, *value, "a number");
  return value->get<double>();
}

std::optional<std::int64_t> count_at(const Json& object, const char* key) {
  const std::optional<double> number = number_at(object, key);
  if (!number) return {};
  if (*number < 0 || *number >= max_count || *number != std::floor(*number)) {
    refuse(key, object[key], "a whole number, 0 or more");
  }
  return object[key].get<std::int64_t>();
}

std::optional<std::string> text_at(const Json& object, const char* key) {
  const Json* value = find(object, key);
  if (value == nullptr) return {};
  if (!value->is_string()) refuse(key, *value, "a string");
  return value->get<std::string>();
}

/// Has "global", and lists of objects as "captures" and "annotations".
Json parse_document(const std::string& json) {
  if (json.find('\0') != std::string::npos) {
    fail(ErrorKind::io, "the metadata is binary or UTF-16; save it as UTF-8");
  }
  Json document;
  try {
    document = Json::parse(json);
  } catch (const Json::exception& error) {
    const std::string_view reason = error.what();
    fail(ErrorKind::io, "the metadata is not valid JSON in UTF-8: {}",
         reason.substr(reason.find("] ") + 2, reason.find("; last read") - reason.find("] ") - 2));
  }
  const Json* global = find(document, "global");
  if (global == nullptr || !global->is_object()) {
    fail(ErrorKind::io, "the metadata has no object named global");
  }
  for (const char* key : {"captures", "annotations"}) {
    Json& list = document[key];
    if (list.is_null()) list = Json::array();
    if (!list.is_array() || !std::all_of(list.begin(), list.end(), std::mem_fn(&Json::is_object))) {
      refuse(key, list, "a list of objects");
    }
  }
  return document;
}

RawType datatype_of(const Json& global) {
  const char* key = "core:datatype";
  const std::optional<std::string> text = text_at(global, key);
  if (!text) fail(ErrorKind::io, "the metadata has no {}", key);
  const std::optional<RawType> datatype = find_raw_type(*text);
  if (!datatype || (!datatype->is_complex && !text->starts_with('r'))) {
    refuse(key, global[key], "a type such as cf32_le, ci16_le, cu8 or rf64_be");
  }
  return *datatype;
}

void describe_segments(const Json& document, SigmfDescription& description) {
  const std::int64_t offset = count_at(document["global"], "core:offset").value_or(0);
  const auto first_frame = [&](const Json& segment) {
    // Positions count from core:offset, though many programs count from 0 all the same.
    const std::int64_t start = count_at(segment, "core:sample_start").value_or(0);
    return start >= offset ? start - offset : start;
  };
  std::set<std::optional<double>> frequencies;
  std::int64_t& described = description.frames_described;
  for (const Json& capture : document["captures"]) {
    description.captures.push_back(
        {first_frame(capture), count_at(capture, "core:header_bytes").value_or(0)});
    frequencies.insert(number_at(capture, "core:frequency"));
    described = std::max(described, first_frame(capture));
  }
  if (frequencies.size() == 1) description.center_frequency = *frequencies.begin();
  for (const Json& annotation : document["annotations"]) {
    described = std::max(
        described, first_frame(annotation) + count_at(annotation, "core:sample_count").value_or(0));
  }
}

Json new_document(const SignalMetadata& metadata) {
  Json capture = {{"core:sample_start", 0}};
  if (metadata.center_frequency) capture["core:frequency"] = *metadata.center_frequency;
  return {{"global", Json::object()},
          {"captures", Json::array({capture})},
          {"annotations", Json::array()}};
}

}  // namespace

SigmfDescription parse_sigmf(const std::string& json) {
  const Json document = parse_document(json);
  const Json& global = document["global"];
  if (const Json* flag = find(global, "core:metadata_only"); flag != nullptr && *flag == true) {
    fail(ErrorKind::io, "the recording has no samples: core:metadata_only is true");
  }
  SigmfDescription description;
  description.datatype = datatype_of(global);
  const std::int64_t channels = count_at(global, "core:num_channels").value_or(1);
  if (channels < 1 || channels > max_channels) {
    refuse("core:num_channels", channels, fmt::format("from 1 to {}", max_channels));
  }
  description.channels = static_cast<int>(channels);
  description.fs = number_at(global, "core:sample_rate");
  if (description.fs && *description.fs <= 0)
    refuse("core:sample_rate", *description.fs, "above 0");
  description.sha512 = text_at(global, "core:sha512");
  description.dataset = text_at(global, "core:dataset");
  description.trailing_bytes = count_at(global, "core:trailing_bytes").value_or(0);
  describe_segments(document, description);
  return description;
}

std::string sigmf_json(const SignalInfo& info, const std::optional<std::string>& sha512) {
  Json document = info.metadata.sigmf.empty() ? new_document(info.metadata)
                                              : parse_document(info.metadata.sigmf);
  for (Json& capture : document["captures"]) capture.erase("core:header_bytes");
  Json& global = document["global"];
  // These speak of the old files.
  for (const char* key :
       {"core:dataset", "core:trailing_bytes", "core:data_doi", "core:meta_doi"}) {
    global.erase(key);
  }
  global["core:datatype"] = sigmf_name({info.sample_format, info.is_complex});
  if (!global.contains("core:version")) global["core:version"] = "1.2.0";
  if (info.channels > 1 || global.contains("core:num_channels")) {
    global["core:num_channels"] = info.channels;
  }
  if (info.fs) {
    const bool is_whole = *info.fs == std::floor(*info.fs) && *info.fs < max_count;
    global["core:sample_rate"] =
        is_whole ? Json(static_cast<std::int64_t>(*info.fs)) : Json(*info.fs);
  } else {
    global.erase("core:sample_rate");
  }
  if (sha512) global["core:sha512"] = *sha512;
  return document.dump(4) + '\n';
}

std::string resampled_sigmf(const std::string& json, RateChange change) {
  Json document = parse_document(json);
  const auto move = [&](Json& object, const char* key) {
    if (const auto position = count_at(object, key)) object[key] = change.floor(*position);
  };
  move(document["global"], "core:offset");
  for (Json& capture : document["captures"]) {
    move(capture, "core:sample_start");
    move(capture, "core:global_index");
  }
  // An annotation grows to whole frames, so that it still covers what it did.
  for (Json& annotation : document["annotations"]) {
    const std::int64_t start = count_at(annotation, "core:sample_start").value_or(0);
    if (const std::int64_t count = count_at(annotation, "core:sample_count").value_or(0)) {
      annotation["core:sample_count"] = change.ceil(start + count) - change.floor(start);
    }
    move(annotation, "core:sample_start");
  }
  return document.dump();
}

}  // namespace abreast::io
