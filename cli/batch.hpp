// What every command that turns files into files shares: options, overlap, progress and reports.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "abreast/core/device.hpp"
#include "cli/file_plan.hpp"
#include "cli/json.hpp"

namespace abreast::cli {

struct BatchOptions {
  PlanOptions plan;
  Device device;
  bool json = false;
};

/// --device and --threads.
std::vector<Option> device_options(Device& device);

/// --format, --overwrite, --device, --threads and --json.
std::vector<Option> batch_options(BatchOptions& options);

struct FileResult {
  std::int64_t bytes = 0;  ///< The memory that the work took, roughly.
  JsonRecord details;      ///< For `--json`.
  std::string text = {};   ///< Printed without `--json`, in the order of the inputs.
};

/// Reads, computes and writes one pair, whose output may be empty; it writes under a
/// `WritingOutput`.
using FileJob = std::function<FileResult(const FilePair&)>;

/// Does nothing for an empty path.
void create_output_folder(const std::filesystem::path& folder);

/// Runs `job` for each pair, several at once. A pair that fails is reported and the rest go on.
/// Returns the exit status.
int run_batch(const FilePlan& plan, const BatchOptions& options, const FileJob& job);

}  // namespace abreast::cli
