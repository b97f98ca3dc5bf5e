// Materials as JSON, which people may edit: so a misspelt or repeated key is an error.
#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <set>

#include "abreast/signal/impact.hpp"
#include "core/file/errors.hpp"
#include "core/file/input_file.hpp"
#include "core/file/output_file.hpp"

namespace abreast::signal {
namespace {

using Json = nlohmann::json;

constexpr std::string_view format_name = "abreast material";
constexpr int format_version = 1;
constexpr std::int64_t max_file_bytes = 1 << 20;
/// The file, a list, a part and a number.
constexpr int max_depth = 4;

template <class Part>
struct Field {
  std::string_view key;
  double Part::* member;
};

constexpr Field<Resonance> mode_fields[] = {{"frequency", &Resonance::frequency},
                                            {"decay", &Resonance::decay},
                                            {"amplitude", &Resonance::amplitude},
                                            {"phase", &Resonance::phase}};
constexpr Field<NoiseBand> noise_fields[] = {
    {"frequency", &NoiseBand::frequency},       {"width", &NoiseBand::width},
    {"attack_level", &NoiseBand::attack_level}, {"attack_decay", &NoiseBand::attack_decay},
    {"tail_level", &NoiseBand::tail_level},     {"tail_decay", &NoiseBand::tail_decay}};

/// One line for each part.
template <class Part>
std::string list_text(const std::vector<Part>& parts, std::span<const Field<Part>> fields) {
  std::vector<std::string> lines;
  for (const Part& part : parts) {
    std::vector<std::string> pairs;
    for (const auto& [key, member] : fields) {
      pairs.push_back(fmt::format("\"{}\": {}", key, part.*member));
    }
    lines.push_back(fmt::format("\n    {{{}}}", fmt::join(pairs, ", ")));
  }
  return fmt::format("[{}\n  ]", fmt::join(lines, ","));
}

Json parse(std::string_view text) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    fail(ErrorKind::value, "the text is UTF-16; save it as UTF-8");
  }
  std::vector<std::set<std::string>> keys;
  const auto watch = [&](int depth, Json::parse_event_t event, const Json& value) {
    if (depth > max_depth) fail(ErrorKind::value, "not a material: it is nested too deeply");
    if (event == Json::parse_event_t::object_start) keys.emplace_back();
    if (event == Json::parse_event_t::object_end) keys.pop_back();
    if (event == Json::parse_event_t::key && !keys.back().insert(value).second) {
      fail(ErrorKind::value, "the key {:.40} is given twice", value.dump(-1, ' ', true));
    }
    return true;
  };
  try {
    return Json::parse(text, watch, true, /*ignore_comments=*/true);
  } catch (const Json::exception& error) {
    // After the library's code for the error, and before its quotation of the bytes.
    std::string_view reason = error.what();
    reason = reason.substr(0, reason.find("; last read")).substr(reason.find("] ") + 2, 200);
    fail(ErrorKind::value, "not a material: {}", without_control_characters(std::string(reason)));
  }
}

/// An object whose keys must each be taken once.
class Record {
 public:
  explicit Record(Json object) : object_(std::move(object)) {
    if (!object_.is_object()) fail(ErrorKind::value, "it is not a JSON object");
  }

  Json take(std::string_view key) {
    const auto found = object_.find(key);
    if (found == object_.end()) fail(ErrorKind::value, "\"{}\" is missing", key);
    Json value = std::move(*found);
    object_.erase(found);
    return value;
  }

  double take_number(std::string_view key) {
    const Json value = take(key);
    if (!value.is_number()) refuse(key, value, "a number");
    return value;
  }

  template <class Part>
  std::vector<Part> take_list(std::string_view key, std::span<const Field<Part>> fields) {
    const Json list = take(key);
    if (!list.is_array()) refuse(key, list, "a list");
    std::vector<Part> parts(list.size());
    for (std::size_t i = 0; i < parts.size(); ++i) {
      named(fmt::format("{}[{}]", key, i), [&] {
        Record record(list[i]);
        for (const auto& field : fields) parts[i].*field.member = record.take_number(field.key);
        record.finish();
      });
    }
    return parts;
  }

  void finish() const {
    if (object_.empty()) return;
    fail(ErrorKind::value, "the key {:.40} is unknown",
         Json(object_.begin().key()).dump(-1, ' ', true));
  }

 private:
  [[noreturn]] static void refuse(std::string_view key, const Json& value, std::string_view kind) {
    fail(ErrorKind::value, "\"{}\" is {:.40}; it must be {}", key, value.dump(-1, ' ', true), kind);
  }

  Json object_;
};

Material material_from(std::string_view text) {
  const Json json = parse(text);
  if (!json.contains("format") || json["format"] != std::string(format_name)) {
    fail(ErrorKind::value, R"(not a material: it lacks "format": "{}")", format_name);
  }
  Record record(json);
  record.take("format");
  if (const double version = record.take_number("version"); version != format_version) {
    fail(ErrorKind::value, "the version is {}; this release reads {}", version, format_version);
  }
  Material::Coefficients coefficients = {record.take_list<Resonance>("modes", mode_fields),
                                         record.take_list<NoiseBand>("noise", noise_fields),
                                         record.take_number("contact_time"),
                                         record.take_number("friction")};
  record.finish();
  return Material(std::move(coefficients));
}

}  // namespace

Material Material::from_json(std::string_view text) {
  return named("Material.from_json", [&] { return material_from(text); });
}

std::string Material::to_json() const {
  return fmt::format(R"({{
  "format": "{}",
  "version": {},
  "contact_time": {},
  "friction": {},
  "modes": {},
  "noise": {}
}}
)",
                     format_name, format_version, coefficients_.contact_time,
                     coefficients_.friction, list_text<Resonance>(coefficients_.modes, mode_fields),
                     list_text<NoiseBand>(coefficients_.noise, noise_fields));
}

Material Material::load(const std::filesystem::path& path) {
  return naming_file("Material.load", path, [&] {
    const InputFile file(path);
    if (file.size() > max_file_bytes) {
      fail(ErrorKind::io, "not a material: it has {} bytes, and a material at most {}", file.size(),
           max_file_bytes);
    }
    const Array contents = file.contents();
    try {
      return material_from(text_of(bytes_of(contents)));
    } catch (const Error& error) {
      throw Error(ErrorKind::io, error.what());
    }
  });
}

void Material::save(const std::filesystem::path& path) const {
  naming_file("Material.save", path, [&] {
    OutputFile file(path);
    file.write(bytes_of(to_json()));
    file.commit();
  });
}

}  // namespace abreast::signal
