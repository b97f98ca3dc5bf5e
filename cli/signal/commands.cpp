#include "cli/signal/commands.hpp"

namespace abreast::cli {

Command signal_commands() {
  return {.name = "signal",
          .summary = "Filter, resample and analyse sound and radio recordings",
          .subcommands = {signal_filter(), signal_resample(), signal_correlate(), signal_spectrum(),
                          signal_lpc(), signal_impact()}};
}

}  // namespace abreast::cli
