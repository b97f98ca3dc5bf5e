// The work on one signal file: reading, writing, progress, and what is said about it.
#pragma once

#include <future>
#include <optional>

#include "cli/signal/options.hpp"
#include "cli/termination.hpp"
#include "core/function_ref.hpp"

namespace abreast::cli {

class SignalJob {
 public:
  /// `files` is how many the run has.
  SignalJob(const FilePair& pair, const SignalOptions& options, std::size_t files);
  SignalJob(const SignalJob&) = delete;
  SignalJob& operator=(const SignalJob&) = delete;
  ~SignalJob();

  const FilePair& pair() const { return pair_; }
  const io::SignalInfo& info() const { return reader_.info(); }
  /// The input's sample rate, or an error that says `option` needs one.
  double fs_for(std::string_view option) const;
  Execution execution() const {
    return {.device = options_.batch.device, .interrupted = end_is_near};
  }

  /// Reads the whole input, `frames` at a time.
  void for_each_block(std::int64_t frames, FunctionRef<void(const Array&)> use);

  /// For progress: how often the work goes through as many frames as the input has.
  void expect_passes(int passes) { passes_ = passes; }
  /// Counts frames as done. Throws if the process is to end.
  void advance(std::int64_t frames);

  void start_output(io::SignalInfo output);
  void write(const Array& block);
  void finish_output();

  /// Says something about the input on standard error, and in the report.
  void note(const std::string& text) { note(pair_.input, text); }
  /// Describes the output if there is one, or else the input. `details` follow.
  FileResult result(const JsonRecord& details = {}, std::string text = {}) const;

 private:
  struct Output {
    Output(const std::filesystem::path& path, const io::SignalInfo& info,
           const io::SignalWriteOptions& options)
        : writer(path, info, options) {}

    WritingOutput writing;
    io::SignalWriter writer;
    std::future<void> pending;  ///< Last, so that it is waited for first.
  };

  void note(const std::filesystem::path& file, const std::string& text);

  /// Codecs and the disk work beside the arithmetic, on blocks that are worth a thread.
  std::launch launch_for(std::int64_t frames) const;

  FilePair pair_;
  const SignalOptions& options_;
  bool shows_progress_;
  bool has_spare_threads_;
  io::SignalReader reader_;
  io::SignalInfo reported_;
  std::optional<std::int64_t> clipped_;
  std::vector<std::string> notes_;
  int passes_ = 1;
  std::int64_t done_ = 0;
  int percent_ = -1;
  std::optional<Output> output_;
};

/// `run_batch`, with a `SignalJob` for each file.
int run_signal_jobs(const FilePlan& plan, const SignalOptions& options,
                    FunctionRef<FileResult(SignalJob&)> work);

}  // namespace abreast::cli
