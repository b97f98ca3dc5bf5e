#include "cli/signal/job.hpp"

#include "cli/errors.hpp"
#include "cli/signal/blocks.hpp"
#include "cli/terminal.hpp"

namespace abreast::cli {

SignalJob::SignalJob(const FilePair& pair, const SignalOptions& options, bool shows_progress)
    : pair_(pair),
      options_(options),
      shows_progress_(shows_progress),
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

void SignalJob::for_each_block(std::int64_t frames, FunctionRef<void(const Array&)> use) {
  while (reader_.position() < info().frames) {
    const Array block = reader_.read(frames);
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
  output_.emplace(pair_.output, output, options_.write);
}

void SignalJob::write(const Array& block) { output_.value().writer.write(block); }

void SignalJob::finish_output() {
  const io::SignalWritten written = output_.value().writer.finish();
  reported_.sample_format = written.sample_format;
  clipped_ = written.clipped;
  for (const std::string& text : written.notes) note(pair_.output, text);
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
    SignalJob job(pair, options, plan.files.size() == 1);
    return work(job);
  });
}

}  // namespace abreast::cli
