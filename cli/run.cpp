#include "cli/run.hpp"

#include <algorithm>

#include "cli/errors.hpp"
#include "cli/parser.hpp"
#include "cli/terminal.hpp"
#include "cli/termination.hpp"

namespace abreast::cli {

int run(int argc, const char* const* argv) {
  try {
    const SignalHandlers handlers;
    const Command root = {
        .name = "abreast",
        .summary = "Tuned parallel algorithms, with one answer on CPUs and NVIDIA GPUs.",
        .subcommands = {devices_command(), image_commands(), shape_commands(), signal_commands()}};
    return parse_and_run(root, Arguments(argv + std::min(argc, 1), argv + argc));
  } catch (const UsageError& error) {
    print_error(error.what());
    return 2;
  } catch (const std::exception& error) {
    print_error(error.what());
    return 1;
  }
}

}  // namespace abreast::cli
