// `abreast signal ...`: one function for each file of that name.
#pragma once

#include "cli/command.hpp"

namespace abreast::cli {

Command signal_filter();
Command signal_resample();
Command signal_correlate();
Command signal_spectrum();
Command signal_lpc();
Command signal_impact();

}  // namespace abreast::cli
