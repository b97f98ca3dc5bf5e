// The sounds of collisions, made on the CPU from a few hundred coefficients.
//
// Frequencies are in hertz and times in seconds. A decay of d scales amplitudes by exp(-d t).
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "abreast/core.hpp"

namespace abreast::signal {

inline constexpr int max_modes = 64;
inline constexpr int max_noise_bands = 16;
inline constexpr int max_voices = 1 << 20;

/// amplitude * exp(-decay t) * sin(2 pi frequency t + phase).
struct Resonance {
  double frequency = 0;
  double decay = 0;
  double amplitude = 0;
  double phase = 0;

  friend bool operator==(const Resonance&, const Resonance&) = default;
};

/// What is too dense to be told apart as modes. Its RMS is the sum of two decaying levels.
struct NoiseBand {
  double frequency = 0;
  double width = 0;  ///< At -6 dB.
  double attack_level = 0;
  double attack_decay = 0;
  double tail_level = 0;
  double tail_decay = 0;

  friend bool operator==(const NoiseBand&, const NoiseBand&) = default;
};

struct Collision {
  double speed = 1;  ///< In metres a second.
  double angle = 0;  ///< In degrees from the surface's normal: 0 is head-on, and 90 misses.
  double size = 1;   ///< Of the object, against the material's own. Twice is an octave lower.
  /// How far the place that is struck may change each mode's amplitude, from 0 to 1.
  double variation = 0.25;
  std::uint64_t seed = 0;  ///< Chooses that place, and the noise.
};

/// A rectangle supported at its edges, and the steel ball that hits it. In SI units.
struct Plate {
  double modulus = 0;                        ///< Young's, along the length.
  std::optional<double> cross_modulus = {};  ///< Across the grain, if there is one.
  double density = 0;
  double loss_factor = 0;  ///< A mode decays by pi times this times its frequency, and a little.
  double length = 0;
  double width = 0;
  double thickness = 0;
  double poisson = 0.3;
  double friction = 0.4;
  double ball_radius = 0.005;
};

struct LearnOptions {
  double fs = 0;  ///< The sample rate.
  int modes = max_modes;
};

/// Samples [begin, end).
struct HitSpan {
  std::int64_t begin = 0;
  std::int64_t end = 0;
};

/// The loudest hit of a recording, up to the next one or the background noise, and at most 4 s.
/// A recording is real, on any device, and (samples) or (samples, channels), which are averaged.
/// Integers are taken as PCM: their whole range is -1 to 1.
HitSpan find_hit(const View& recording, double fs, const Execution& execution = {});

/// How an object sounds when it is hit head-on at 1 m/s. It suits any sample rate.
class Material {
 public:
  struct Coefficients {
    std::vector<Resonance> modes = {};
    std::vector<NoiseBand> noise = {};
    double contact_time = 2e-4;  ///< At 1 m/s.
    double friction = 0.4;       ///< Coulomb's coefficient.

    friend bool operator==(const Coefficients&, const Coefficients&) = default;
  };

  explicit Material(Coefficients coefficients);

  /// Fits the hit that `find_hit` finds.
  static Material learn(const View& recording, const LearnOptions& options,
                        const Execution& execution = {});
  static Material from_plate(const Plate& plate);
  /// "glass", "wood" or "plastic".
  static Material preset(std::string_view name);

  static Material from_json(std::string_view text);
  std::string to_json() const;
  static Material load(const std::filesystem::path& path);
  void save(const std::filesystem::path& path) const;

  const Coefficients& coefficients() const { return coefficients_; }

  /// One collision, as float32 on the host, until it has fallen by 80 dB.
  Array render(const Collision& collision = {}, double fs = 48000) const;

  friend bool operator==(const Material&, const Material&) = default;

 private:
  Coefficients coefficients_;
};

struct MixerOptions {
  double fs = 48000;
  int voices = 1024;  ///< How many collisions may sound at once.
};

/// Adds up collisions as they happen. The samples do not depend on the lengths of the blocks. One
/// thread may use it at a time; a copy goes on separately.
class Mixer {
 public:
  explicit Mixer(const MixerOptions& options = {});
  Mixer(const Mixer& other);
  Mixer& operator=(const Mixer& other);
  ~Mixer();

  /// Starts a collision `delay` samples into the next block. If no voice is free, it takes the one
  /// that would end first. Allocates nothing.
  void strike(const Material& material, const Collision& collision = {}, std::int64_t delay = 0);

  /// The next samples, as float32 on the host. With `out` it allocates nothing. If interrupted, it
  /// has moved on by some of them.
  Array render(std::int64_t samples, const Execution& execution = {});

  const MixerOptions& options() const;
  /// How many voices sound, or wait for their delay.
  int active() const;
  /// How many collisions have lost their voice to a later one.
  std::int64_t stolen() const;

  /// The whole state, for this version of the library.
  std::vector<std::byte> to_bytes() const;
  static Mixer from_bytes(std::span<const std::byte> bytes);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace abreast::signal
