#include "cli/shape/commands.hpp"

namespace abreast::cli {

Command shape_commands() {
  return {.name = "shape",
          .summary = "Find parts by their edges, at any angle and scale",
          .subcommands = {shape_train(), shape_find(), shape_evaluate()}};
}

}  // namespace abreast::cli
