// Commands are described as plain data, so that only parser.cpp has to compile CLI11.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cli/option.hpp"

namespace abreast::cli {

using Arguments = std::vector<std::string>;

/// Either a group of `subcommands`, or something to `run`.
struct Command {
  std::string name;
  std::string summary;
  std::vector<Command> subcommands = {};
  std::string arguments = {};  ///< Stands for them in the help. Empty if it takes options only.
  std::string arguments_help = {};
  std::vector<Option> options = {};
  /// Called once the options are set; returns the exit status. It owns what the options fill.
  std::function<int(const Arguments&)> run = {};
};

Command devices_command();
Command image_commands();
Command shape_commands();
Command signal_commands();

}  // namespace abreast::cli
