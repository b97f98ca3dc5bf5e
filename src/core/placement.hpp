// Which device a call runs on.
#pragma once

#include "abreast/core/device.hpp"
#include "core/function_ref.hpp"

namespace abreast {

/// Rough times for one call, which only need to rank the devices.
struct Cost {
  double cpu_ns = 0;  ///< On one thread.
  double gpu_ns = 0;  ///< On an H100.
  double bytes = 0;   ///< Read and written.
};

/// Resolves "auto" and plain "cuda" for data that lives on `home`. Throws if the device is missing.
Device choose_device(Device requested, Device home, const Cost& cost);

/// Calls `run(chosen)`. A GPU that "auto" chose for host data may be full, or too old for this
/// build; then this call and all later ones run on the CPU.
void run_or_fall_back(Device requested, Device home, Device chosen, FunctionRef<void(Device)> run);

}  // namespace abreast
