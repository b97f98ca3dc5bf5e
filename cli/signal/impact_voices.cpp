// A number of voices runs in real time if 99% of the blocks, with the strikes that replace the
// voices that have ended, are made in less time than they take to play.
#include <algorithm>
#include <chrono>
#include <memory>

#include "cli/errors.hpp"
#include "cli/signal/impact.hpp"
#include "cli/signal/options.hpp"
#include "cli/terminal.hpp"
#include "core/random.hpp"

namespace abreast::cli {
namespace {

constexpr int max_block = 1 << 16;
constexpr double max_seconds = 600;

struct VoicesRun {
  double fs = signal::MixerOptions().fs;
  int block = 256;
  std::optional<double> seconds = 1;
  Device device;
  bool json = false;

  double deadline() const { return block / fs; }
};

/// Seconds for one block.
struct Trial {
  int voices = 0;
  double median = 0;
  double slow = 0;  ///< The 99th percentile.
};

Trial run_trial(const VoicesRun& run, const signal::Material& material, int voices) {
  using Clock = std::chrono::steady_clock;
  show_status(fmt::format("Trying {} voices", voices));
  signal::Mixer mixer({run.fs, voices});
  Random random(0);
  const auto fill = [&] {
    for (int free = voices - mixer.active(); free > 0; --free) {
      mixer.strike(material, {.speed = random.uniform(0.2, 5),
                              .angle = random.uniform(0, 80),
                              .size = random.uniform(0.5, 2),
                              .seed = random.bits()});
    }
  };
  fill();
  if (mixer.active() < voices) throw Failure("the material is silent at some sizes from 0.5 to 2");
  const Array block = Array::empty({run.block}, DType::float32);
  std::vector<double> times(static_cast<std::size_t>(*run.seconds / run.deadline()) + 1);
  for (double& time : times) {
    const Clock::time_point start = Clock::now();
    fill();
    mixer.render(run.block, {.out = block});
    time = std::chrono::duration<double>(Clock::now() - start).count();
  }
  show_status("");
  std::ranges::sort(times);
  return {voices, times[times.size() / 2], times[times.size() * 99 / 100]};
}

/// How many would fit if no block were slower than the median.
std::int64_t voices_at_median(const VoicesRun& run, const Trial& trial) {
  return static_cast<std::int64_t>(trial.voices * run.deadline() / trial.median);
}

/// The most voices that were seen to keep up. Each trial's median predicts the next, with a margin
/// that grows whenever one fails.
Trial most_voices(const VoicesRun& run, const signal::Material& material) {
  constexpr int trials = 10;
  Trial best;
  int voices = 64;
  double margin = 0.02;
  for (int i = 0; i < trials && voices > best.voices * 1.02; ++i) {
    const Trial trial = run_trial(run, material, voices);
    if (trial.slow < run.deadline()) {
      best = trial;
    } else {
      margin *= 2;
    }
    const double next = voices_at_median(run, trial) / (1 + margin);
    voices = static_cast<int>(std::clamp<double>(next, 1, signal::max_voices));
  }
  return best;
}

int measure(const VoicesRun& run, const Arguments& words) {
  if (words.size() > 1) throw UsageError("one material at most is allowed");
  if (run.block > max_block)
    throw UsageError("--block is {}; allowed are 1 to {}", run.block, max_block);
  if (*run.seconds > max_seconds) {
    throw UsageError("--seconds is {}; allowed are at most {}", *run.seconds, max_seconds);
  }
  blaming_usage([&] { return signal::Mixer({run.fs, 1}).render(0, {.device = run.device}); });
  const std::string material = words.empty() ? "glass" : words[0];
  const Trial best = most_voices(run, material_named(material));
  if (best.voices == 0)
    throw Failure("no trial kept up; the machine may be busy, or --block too small");
  if (run.json) {
    print_json({{"material", material},
                {"fs", run.fs},
                {"block", std::int64_t{run.block}},
                {"threads", std::int64_t{threads()}},
                {"voices", std::int64_t{best.voices}},
                {"voices_at_median", voices_at_median(run, best)},
                {"block_seconds", run.deadline()},
                {"median_seconds", best.median},
                {"percentile_99_seconds", best.slow}});
  } else {
    print(
        fmt::format("{} voices run in real time at {} Hz on {} thread{}\n"
                    "A block of {} samples lasts {:.2f} ms. Half took under {:.2f} ms, and 99% "
                    "under {:.2f} ms\n",
                    best.voices, run.fs, threads(), threads() == 1 ? "" : "s", run.block,
                    1000 * run.deadline(), 1000 * best.median, 1000 * best.slow));
    if (voices_at_median(run, best) > 1.5 * best.voices) {
      print(fmt::format("Blocks stalled, perhaps for other programs. Without that, about {} fit\n",
                        voices_at_median(run, best)));
    }
  }
  return 0;
}

}  // namespace

Command impact_voices() {
  const auto run = std::make_shared<VoicesRun>();
  return {.name = "voices",
          .summary = "Measure how many collisions can sound at once in real time",
          .arguments = "[MATERIAL]",
          .arguments_help = fmt::format("{} [glass]", material_help),
          .options = joined(
              {{option("--fs", "HZ", fmt::format("The sample rate [{}]", run->fs), run->fs),
                count_option("--block", fmt::format("Samples in a block [{}]", run->block), 1,
                             run->block),
                positive_option("--seconds", "S", "Of sound, in each trial [1]", run->seconds)},
               device_options(run->device),
               {flag("--json", "Print the result as JSON", run->json)}}),
          .run = [run](const Arguments& words) { return measure(*run, words); }};
}

}  // namespace abreast::cli
