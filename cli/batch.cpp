#include "cli/batch.hpp"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "abreast/core/runtime.hpp"
#include "cli/errors.hpp"
#include "cli/terminal.hpp"
#include "cli/wildcard_guard.hpp"

namespace abreast::cli {
namespace {

/// Hands out files, to as many threads as fit in a memory budget if each file is as large as the
/// largest so far, and shows how many are finished.
class FileQueue {
 public:
  explicit FileQueue(std::size_t count) : count_(count) { show_progress(); }

  std::optional<std::size_t> take() {
    std::unique_lock lock(mutex_);
    room_.wait(lock, [&] { return started_ == count_ || started_ - finished_ < files_that_fit(); });
    if (started_ == count_) return {};
    return started_++;
  }

  void finish(std::int64_t bytes) {
    const std::lock_guard lock(mutex_);
    ++finished_;
    largest_ = std::max(largest_, bytes);
    show_progress();
    room_.notify_all();
  }

 private:
  static constexpr std::int64_t memory_budget = std::int64_t{4} << 30;

  std::size_t files_that_fit() const {
    return largest_ == 0 ? 2 : std::max<std::int64_t>(memory_budget / largest_, 1);
  }
  void show_progress() const {
    if (count_ == 1) return;
    show_status(finished_ == count_ ? "" : fmt::format("{} of {} files", finished_, count_));
  }

  std::mutex mutex_;
  std::condition_variable room_;
  std::size_t count_;
  std::size_t started_ = 0;
  std::size_t finished_ = 0;
  std::int64_t largest_ = 0;
};

struct Outcome {
  bool failed = false;
  std::int64_t bytes = 0;
  JsonRecord record;
  std::string text = {};
};

Outcome attempt(const FileJob& job, const FilePair& pair) {
  Outcome outcome = {.record = {{"input", pair.input.native()}}};
  if (!pair.output.empty()) outcome.record.emplace_back("output", pair.output.native());
  const auto start = std::chrono::steady_clock::now();
  try {
    const FileResult result = job(pair);
    remember_source(pair);
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    outcome.bytes = result.bytes;
    outcome.text = result.text;
    outcome.record.insert(outcome.record.end(), result.details.begin(), result.details.end());
    outcome.record.emplace_back("seconds", elapsed.count());
  } catch (const std::exception& error) {
    const std::string message = error.what();
    const std::string input = fmt::format("'{}'", pair.input.native());
    print_error(message.find(input) == std::string::npos ? input + ": " + message : message);
    outcome.failed = true;
    outcome.record.emplace_back("error", message);
  }
  return outcome;
}

}  // namespace

std::vector<Option> device_options(Device& device) {
  const auto set_thread_count = [](const std::string& text) {
    int count = 0;
    parse(text, count);
    set_threads(count);
  };
  return {{"--device", "NAME", "auto, cpu, cuda or cuda:N [auto]",
           [&device](const std::string& text) { device = Device(text); }},
          {"--threads", "N", "CPU threads [ABREAST_THREADS, or all]", set_thread_count}};
}

std::vector<Option> batch_options(BatchOptions& options) {
  return joined({{option("--format", "EXT", "The format of outputs in a folder [each input's own]",
                         options.plan.format),
                  flag("--overwrite", "Let outputs replace inputs", options.plan.overwrite)},
                 device_options(options.device),
                 {flag("--json", "Print a report on each file as JSON", options.json)}});
}

void create_output_folder(const std::filesystem::path& folder) {
  std::error_code error;
  if (!folder.empty()) std::filesystem::create_directories(folder, error);
  if (error) throw Failure("cannot create the folder '{}': {}", folder.native(), error.message());
}

int run_batch(const FilePlan& plan, const BatchOptions& options, const FileJob& job) {
  const std::size_t team = std::min<std::size_t>(threads(), plan.files.size());
  create_output_folder(plan.output_folder);
  std::vector<Outcome> outcomes(plan.files.size());
  FileQueue queue(plan.files.size());
  const auto work = [&] {
    while (const std::optional<std::size_t> index = queue.take()) {
      outcomes[*index] = attempt(job, plan.files[*index]);
      queue.finish(outcomes[*index].bytes);
    }
  };
  std::vector<std::jthread> others;
  while (others.size() + 1 < team) others.emplace_back(work);
  work();
  others.clear();

  if (options.json) {
    std::vector<JsonRecord> records(outcomes.size());
    std::ranges::transform(outcomes, records.begin(), &Outcome::record);
    print_json({{"files", records}});
  } else {
    for (const Outcome& outcome : outcomes) print(outcome.text);
  }
  return std::ranges::any_of(outcomes, &Outcome::failed) ? 1 : 0;
}

}  // namespace abreast::cli
