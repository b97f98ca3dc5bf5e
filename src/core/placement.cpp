#include "core/placement.hpp"

#include <algorithm>
#include <atomic>

#include "abreast/core/error.hpp"
#include "abreast/core/runtime.hpp"
#include "core/gpu/runtime.hpp"

namespace abreast {
namespace {

constexpr double cuda_start_ns = 0.2e9;
constexpr double round_trip_ns = 40e3;
constexpr double reference_processors = 132;
// Pageable memory passes through pinned buffers: as fast as the threads copy, up to the bus.
constexpr double copied_bytes_per_thread_ns = 7;
constexpr double bus_bytes_per_ns = 30;

std::atomic<double> forgone_ns = 0;
std::atomic<bool> gpu_avoided = !ABREAST_HAS_CUDA;

double saving_on_gpu_ns(const Cost& cost, double processors) {
  const double bytes_per_ns = std::min(copied_bytes_per_thread_ns * threads(), bus_bytes_per_ns);
  const double gpu_ns =
      round_trip_ns + cost.bytes / bytes_per_ns + cost.gpu_ns * reference_processors / processors;
  return cost.cpu_ns / threads() - gpu_ns;
}

Device choose_for_host_data(const Cost& cost) {
  if (gpu_avoided) return Device::cpu();
  const double hoped_for_ns = saving_on_gpu_ns(cost, reference_processors);
  if (hoped_for_ns <= 0) return Device::cpu();
  if (!gpu::cuda_is_started() &&
      forgone_ns.fetch_add(hoped_for_ns) + hoped_for_ns < cuda_start_ns) {
    return Device::cpu();
  }
  if (gpu::cuda_device_count() == 0) {
    gpu_avoided = true;
    return Device::cpu();
  }
  const int processors = gpu::runtime(Device::cuda()).info().processors;
  return saving_on_gpu_ns(cost, processors) > 0 ? Device::cuda() : Device::cpu();
}

}  // namespace

Device choose_device(Device requested, Device home, const Cost& cost) {
  Device chosen = requested;
  if (requested.kind() == DeviceKind::automatic) {
    chosen = home.is_gpu() ? home : choose_for_host_data(cost);
  } else if (requested.index() == Device::any_index && home.kind() == DeviceKind::cuda) {
    chosen = home;
  }
  return chosen.is_gpu() ? gpu::runtime(chosen).info().device : chosen;
}

void run_or_fall_back(Device requested, Device home, Device chosen, FunctionRef<void(Device)> run) {
  if (requested.kind() != DeviceKind::automatic || chosen == home) return run(chosen);
  try {
    run(chosen);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::memory && error.kind() != ErrorKind::runtime) throw;
    gpu_avoided = true;
    run(home);
  }
}

}  // namespace abreast
