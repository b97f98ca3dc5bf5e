#include "cli/signal/impact.hpp"

#include "cli/errors.hpp"
#include "cli/signal/commands.hpp"

namespace abreast::cli {

signal::Material material_named(const std::string& name) {
  try {
    return signal::Material::preset(name);
  } catch (const Error&) {
    std::error_code error;
    if (name.find_first_of("./") == std::string::npos && !std::filesystem::exists(name, error)) {
      throw UsageError("'{}' is not a material; allowed are {}", name, material_help);
    }
  }
  return signal::Material::load(name);
}

Command signal_impact() {
  return {.name = "impact",
          .summary = "Learn and render the sounds of collisions",
          .subcommands = {impact_learn(), impact_compare(), impact_render(), impact_voices()}};
}

}  // namespace abreast::cli
