// Voices are summed in fixed teams, and then the teams in order, so threads change no bit.
#include <algorithm>
#include <cstring>

#include "core/outputs.hpp"
#include "core/target.hpp"
#include "core/threads.hpp"
#include "signal/impact/limits.hpp"
#include "signal/impact/voice.hpp"

namespace abreast::signal {

using namespace impact;

namespace {

/// A team's voices stay in the L1 cache.
constexpr int team_size = 16;
constexpr Index longest_step = 256;
constexpr double ns_per_voice_sample = 8;
constexpr Index max_delay = Index{1} << 40;

/// What `to_bytes` puts before the lifetimes and the voices.
struct SavedHeader {
  std::int64_t version = 1;
  double fs = 0;
  std::int64_t voices = 0;
  std::int64_t used = 0;
  Index now = 0;
  std::int64_t stolen = 0;
};

Array result_for(Index samples, const Execution& execution) {
  if (samples < 0) fail(ErrorKind::value, "samples is {}; it must not be negative", samples);
  if (execution.device.is_gpu()) {
    fail(ErrorKind::value, "device is {}; a mixer runs on the CPU", execution.device.str());
  }
  check_output_count(execution.out, 1);
  return prepare_output(execution, 0, {samples}, DType::float32, "mixer", Device::cpu());
}

}  // namespace

struct Mixer::State {
  MixerOptions options;
  std::vector<Voice> voices;
  std::vector<Lifetime> lifetimes;
  std::vector<float> team_sums;
  Index now = 0;
  std::int64_t stolen = 0;
  int first_free = 0;  ///< No voice before this one is free.

  bool is_active(const Lifetime& lifetime) const { return lifetime.end > now; }

  int active() const {
    return static_cast<int>(
        std::ranges::count_if(lifetimes, [&](const Lifetime& one) { return is_active(one); }));
  }

  /// One more than the last voice that is active.
  int used() const {
    int count = options.voices;
    while (count > 0 && !is_active(lifetimes[count - 1])) --count;
    return count;
  }

  int take_voice() {
    while (first_free < options.voices && is_active(lifetimes[first_free])) ++first_free;
    if (first_free < options.voices) return first_free;
    ++stolen;
    return static_cast<int>(std::ranges::min_element(lifetimes, {}, &Lifetime::end) -
                            lifetimes.begin());
  }

  void step(std::span<float> sum) {
    const int count = used();
    const int teams = ceil_div(count, team_size);
    const auto sum_of = [&](Index team) {
      return std::span(team_sums).subspan(team * longest_step, sum.size());
    };
    run_tasks(teams, threads_for(ns_per_voice_sample * count * sum.size()), [&](Index team) {
      const Index first = team * team_size;
      const auto members =
          std::span(voices).subspan(first, std::min<Index>(team_size, count - first));
      dispatch_to_cpu(MixPlan{members, &lifetimes[first], now, sum_of(team)}, {});
    });
    std::ranges::fill(sum, 0);
    for (int team = 0; team < teams; ++team) {
      std::ranges::transform(sum, sum_of(team), sum.begin(), std::plus());
    }
    now += std::ssize(sum);
    first_free = 0;
  }
};

Mixer::Mixer(const MixerOptions& options) {
  named("Mixer", [&] {
    sample_rates.check("fs", options.fs);
    if (options.voices < 1 || options.voices > max_voices) {
      fail(ErrorKind::value, "voices is {}; allowed are 1 to {}", options.voices, max_voices);
    }
  });
  state_ = std::make_unique<State>(
      State{.options = options,
            .voices = std::vector<Voice>(options.voices),
            .lifetimes = std::vector<Lifetime>(options.voices),
            .team_sums = std::vector<float>(ceil_div(options.voices, team_size) * longest_step)});
}

Mixer::Mixer(const Mixer& other) : state_(std::make_unique<State>(*other.state_)) {}

Mixer& Mixer::operator=(const Mixer& other) {
  if (this != &other) state_ = std::make_unique<State>(*other.state_);
  return *this;
}

Mixer::~Mixer() = default;

void Mixer::strike(const Material& material, const Collision& collision, std::int64_t delay) {
  named("Mixer.strike", [&] {
    if (delay < 0 || delay > max_delay) {
      fail(ErrorKind::value, "delay is {}; allowed are 0 to {} samples", delay, max_delay);
    }
    Voice voice;
    const Index samples = start_voice(material, collision, state_->options.fs, voice);
    if (samples == 0) return;
    const int index = state_->take_voice();
    state_->voices[index] = voice;
    state_->lifetimes[index] = {state_->now + delay, state_->now + delay + samples};
  });
}

Array Mixer::render(std::int64_t samples, const Execution& execution) {
  return named("Mixer.render", [&] {
    Array sound = result_for(samples, execution);
    Interruption interruption(execution);
    for (Index first = 0; first < samples; first += longest_step) {
      interruption.poll();
      const Index count = std::min(longest_step, samples - first);
      float sum[longest_step];
      state_->step(std::span(sum, count));
      for (Index t = 0; t < count; ++t) {
        std::memcpy(static_cast<std::byte*>(sound.data()) + (first + t) * sound.strides()[0],
                    sum + t, sizeof(float));
      }
    }
    return sound;
  });
}

const MixerOptions& Mixer::options() const { return state_->options; }
int Mixer::active() const { return state_->active(); }
std::int64_t Mixer::stolen() const { return state_->stolen; }

std::vector<std::byte> Mixer::to_bytes() const {
  const SavedHeader header = {.fs = state_->options.fs,
                              .voices = state_->options.voices,
                              .used = state_->used(),
                              .now = state_->now,
                              .stolen = state_->stolen};
  std::vector<std::byte> bytes;
  for (const auto part : {std::as_bytes(std::span(&header, 1)).subspan(0),
                          std::as_bytes(std::span(state_->lifetimes).first(header.used)),
                          std::as_bytes(std::span(state_->voices).first(header.used))}) {
    bytes.insert(bytes.end(), part.begin(), part.end());
  }
  return bytes;
}

Mixer Mixer::from_bytes(std::span<const std::byte> bytes) {
  const auto take = [&](auto* target, std::size_t count) {
    std::memcpy(target, bytes.data(), count * sizeof *target);
    bytes = bytes.subspan(count * sizeof *target);
  };
  SavedHeader header = {.version = 0};
  if (bytes.size() >= sizeof header) take(&header, 1);
  if (header.version != SavedHeader().version || header.used < 0 || header.used > header.voices ||
      header.voices > max_voices || header.now < 0 || header.now > Index{1} << 62 ||
      bytes.size() != header.used * (sizeof(Lifetime) + sizeof(Voice))) {
    fail(ErrorKind::value, "Mixer: the saved state is damaged, or from another version");
  }
  Mixer mixer({header.fs, static_cast<int>(header.voices)});
  take(mixer.state_->lifetimes.data(), header.used);
  take(mixer.state_->voices.data(), header.used);
  mixer.state_->now = header.now;
  mixer.state_->stolen = header.stolen;
  return mixer;
}

}  // namespace abreast::signal
