#include "signal/impact/voice.hpp"

#include <algorithm>
#include <array>
#include <numbers>

#include "core/random.hpp"
#include "signal/impact/bands.hpp"
#include "signal/impact/contact.hpp"
#include "signal/impact/limits.hpp"

namespace abreast::signal::impact {
namespace {

using std::numbers::pi;

/// A voice ends once all its parts are this far below the loudest's start.
constexpr double final_level = 1e-4;
/// Parts above this fraction of the sample rate are left out, since they would alias.
constexpr double highest_fraction = 0.49;

void check(const Collision& collision) {
  Limits{0, 1000}.check("speed", collision.speed);
  Limits{0, 90}.check("angle", collision.angle);
  Limits{0.05, 20}.check("size", collision.size);
  Limits{0, 1}.check("variation", collision.variation);
}

/// How hard a collision drives each frequency, against a head-on one at 1 m/s.
class Excitation {
 public:
  Excitation(const Material::Coefficients& material, const Collision& collision)
      : size_(collision.size), unit_time_(material.contact_time) {
    normal = collision.speed * std::sin((90 - collision.angle) * pi / 180);
    const double along = collision.speed * std::sin(collision.angle * pi / 180);
    // Friction acts until the ball rolls, which takes 2/7 of its momentum along the surface.
    tangential = std::min(material.friction * normal, 2 * along / 7);
    // Its work goes into the noise of scraping.
    noise = std::sqrt(normal * normal + 2 * tangential * along);
    time_ = contact_time_at(normal, unit_time_);
  }

  /// For a part that has this frequency at size 1.
  double brightness(double frequency) const {
    return force_spectrum(frequency / size_, time_) / force_spectrum(frequency, unit_time_);
  }

  double normal;
  double tangential;
  double noise;

 private:
  double size_;
  double unit_time_;
  double time_;
};

/// Collects the parts of a voice, to tell how long it lasts.
class Fading {
 public:
  void add(double level, double decay) { parts_[count_++] = {std::abs(level), decay}; }

  double seconds() const {
    const double floor = std::ranges::max(parts_).first * final_level;
    double longest = 0;
    for (const auto& [level, decay] : parts_) {
      if (level > floor) longest = std::max(longest, std::log(level / floor) / decay);
    }
    return longest;
  }

 private:
  std::array<std::pair<double, double>, max_modes + 2 * max_noise_bands> parts_ = {};
  int count_ = 0;
};

void tune(Springs& springs, int lane, std::complex<double> pole) {
  springs.stiffness[lane] = static_cast<float>(norm(1.0 - pole));
  springs.damping[lane] = static_cast<float>(1 - norm(pole));
}

class VoiceMaker {
 public:
  VoiceMaker(const Material& material, const Collision& collision, double fs, Voice& voice)
      : collision_(collision),
        excitation_(material.coefficients(), collision),
        random_(collision.seed),
        fs_(fs),
        voice_(voice) {}

  void add(int index, const Resonance& mode) {
    if (!is_playable(mode.frequency)) return;
    Random random = random_.branch(index);
    // A mode's shape at the place struck: across the surface, and along it.
    const double across = 1 + collision_.variation * random.uniform(-1, 1);
    const double along = random.uniform(-1, 1);
    const double amplitude = mode.amplitude * excitation_.brightness(mode.frequency) *
                             (excitation_.normal * across + excitation_.tangential * along);
    const double decay = scaled_decay(mode.decay);
    const std::complex<double> pole = pole_of(mode.frequency / collision_.size, decay, fs_);
    const std::complex<double> start = amplitude * std::polar(1.0, mode.phase);

    const auto [row, lane] = std::div(index, row_lanes);
    tune(voice_.modes[row], lane, pole);
    voice_.ringing[row].position[lane] = static_cast<float>(start.imag());
    voice_.ringing[row].velocity[lane] = static_cast<float>((start - start / pole).imag());
    fading_.add(amplitude, decay);
  }

  void add(int lane, const NoiseBand& band) {
    if (!is_playable(band.frequency)) return;
    const BandFilter filter(band.frequency / collision_.size, band.width / collision_.size, fs_);
    tune(voice_.bands, lane, filter.pole());
    // A xorshift's state must not be 0. Its words are uniform within 2^31 of it.
    voice_.random[lane] = static_cast<std::uint32_t>(random_.branch(max_modes + lane).bits()) | 1U;
    voice_.drive[lane] = static_cast<float>(0x1p-31 * std::sqrt(3 / filter.total_power()));

    const double gain = excitation_.noise * excitation_.brightness(band.frequency);
    const auto start = [&](Envelopes& envelopes, double level, double decay) {
      envelopes.level[lane] = static_cast<float>(gain * level);
      envelopes.loss[lane] = static_cast<float>(1 - pole_of(0, decay, fs_).real());
      fading_.add(gain * level, decay);
    };
    start(voice_.attack, band.attack_level, scaled_decay(band.attack_decay));
    start(voice_.tail, band.tail_level, scaled_decay(band.tail_decay));
  }

  Index samples() const { return static_cast<Index>(std::ceil(fading_.seconds() * fs_)); }

 private:
  bool is_playable(double frequency) const {
    return excitation_.normal > 0 && frequency / collision_.size < highest_fraction * fs_;
  }
  /// The loss in each cycle belongs to the material, whatever the size.
  double scaled_decay(double decay) const { return std::max(decay / collision_.size, decays.low); }

  const Collision& collision_;
  Excitation excitation_;
  Random random_;
  double fs_;
  Voice& voice_;
  Fading fading_;
};

}  // namespace

Index start_voice(const Material& material, const Collision& collision, double fs, Voice& voice) {
  check(collision);
  voice = {};
  VoiceMaker maker(material, collision, fs, voice);
  const Material::Coefficients& parts = material.coefficients();
  for (int i = 0; i < std::ssize(parts.modes); ++i) maker.add(i, parts.modes[i]);
  for (int i = 0; i < std::ssize(parts.noise); ++i) maker.add(i, parts.noise[i]);
  return maker.samples();
}

}  // namespace abreast::signal::impact
