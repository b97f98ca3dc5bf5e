#include "cli/signal/job.hpp"

#include "cli/errors.hpp"
#include "cli/signal/blocks.hpp"
#include "cli/terminal.hpp"

namespace abreast::cli {

SignalJob::SignalJob(const FilePair& pair, const SignalOptions& options, std::size_t files)
    : pair_(pair),
      options_(options),
      shows_progress_(files == 1),
      has_spare_threads_(std::cmp_less(files, threads())),
      reader_(pair.input, options.read),
      reported_(reader_.info()) {
  for (const std::string& text : reader_.notes()) note(text);
}

SignalJob::~SignalJob() {
  if (shows_progress_) show_status("");
}

double SignalJob::fs_for(std::string_view option) const {
  if (info().fs) return *info().fs;
  throw Failure("the file states no sample rate, which {} needs; give it with --fs", option);
}

std::launch SignalJob::launch_for(std::int64_t frames) const {
  return has_spare_threads_ && 8 * frames >= block_frames(info()) ? std::launch::async
                                                                  : std::launch::deferred;
}

void SignalJob::for_each_block(std::int64_t frames, FunctionRef<void(const Array&)> use) {
  const auto read_ahead = [&] {
    return std::async(launch_for(frames), [&] { return reader_.read(frames); });
  };
  std::future<Array> next = read_ahead();
  for (Array block; frames_in(block = next.get()) > 0;) {
    next = read_ahead();
    use(block);
    advance(frames_in(block));
  }
}

void SignalJob::advance(std::int64_t frames) {
  if (end_is_near()) throw Failure("interrupted");
  done_ += frames;
  const auto percent = static_cast<int>(100.0 * done_ / passes_ / info().frames);
  if (shows_progress_ && std::exchange(percent_, percent) != percent) {
    show_status(fmt::format("{}%", percent));
  }
}

void SignalJob::start_output(io::SignalInfo output) {
  reported_ = output;
  // Whoever typed the rate need not hear that a bare file cannot hold it.
  const std::optional<io::SignalFormat> format = io::signal_format_for(pair_.output);
  if (options_.read.fs && (format == io::SignalFormat::raw || format == io::SignalFormat::npy)) {
    output.fs.reset();
  }
  if (format == io::SignalFormat::raw && options_.read.raw && options_.read.raw->is_big_endian) {
    note(pair_.output, "it is little-endian, unlike its input");
  }
  output_.emplace(pair_.output, output, options_.write);
}

void SignalJob::write(const Array& block) {
  Output& output = output_.value();
  if (output.pending.valid()) output.pending.get();
  if (launch_for(frames_in(block)) == std::launch::deferred) return output.writer.write(block);
  output.pending = std::async(std::launch::async, [&output, block] { output.writer.write(block); });
}

void SignalJob::finish_output() {
  Output& output = output_.value();
  if (output.pending.valid()) output.pending.get();
  const io::SignalWritten written = output.writer.finish();
  reported_.sample_format = written.sample_format;
  clipped_ = written.clipped;
  for (const std::string& text : written.notes) note(pair_.output, text);
  if (const std::int64_t count = written.not_finite; count > 0) {
    note(pair_.output,
         fmt::format("{} sample{} infinite or NaN", count, count == 1 ? " is" : "s are"));
  }
  output_.reset();
}

void SignalJob::note(const std::filesystem::path& file, const std::string& text) {
  print_warning(file.native(), text);
  notes_.push_back(text);
}

FileResult SignalJob::result(const JsonRecord& details, std::string text) const {
  constexpr std::int64_t working_bytes = 64 << 20;
  JsonRecord record = {{"frames", reported_.frames},
                       {"channels", std::int64_t{reported_.channels}},
                       {"kind", std::string(reported_.is_complex ? "complex" : "real")},
                       {"sample_format", std::string(name(reported_.sample_format))}};
  if (reported_.fs) record.emplace_back("fs", *reported_.fs);
  if (clipped_) record.emplace_back("clipped", *clipped_);
  record.emplace_back("warnings", notes_);
  record.insert(record.end(), details.begin(), details.end());
  return {working_bytes, std::move(record), std::move(text)};
}

int run_signal_jobs(const FilePlan& plan, const SignalOptions& options,
                    FunctionRef<FileResult(SignalJob&)> work) {
  return run_batch(plan, options.batch, [&](const FilePair& pair) {
    SignalJob job(pair, options, plan.files.size());
    return work(job);
  });
}

}  // namespace abreast::cli
