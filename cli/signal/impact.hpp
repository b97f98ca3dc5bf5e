// The parts of `abreast signal impact`.
#pragma once

#include <filesystem>

#include "abreast/signal/impact.hpp"
#include "cli/command.hpp"

namespace abreast::cli {

Command impact_learn();
Command impact_compare();
Command impact_render();
Command impact_voices();

inline constexpr const char* material_help = "glass, wood, plastic or a .json file";

/// A preset, or else the file of that name.
signal::Material material_named(const std::string& name);

}  // namespace abreast::cli
