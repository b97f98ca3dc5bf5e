#include <cmath>

#include "core/target.hpp"
#include "core/threads.hpp"
#include "signal/impact/limits.hpp"
#include "signal/impact/voice.hpp"

namespace abreast::signal {

using namespace impact;

namespace {

void check(const Resonance& mode) {
  frequencies.check("frequency", mode.frequency);
  decays.check("decay", mode.decay);
  Limits{-levels.high, levels.high}.check("amplitude", mode.amplitude);
  if (!std::isfinite(mode.phase))
    fail(ErrorKind::value, "phase is {}; it must be finite", mode.phase);
}

void check(const NoiseBand& band) {
  frequencies.check("frequency", band.frequency);
  Limits{band.frequency / 100, 2 * band.frequency}.check("width", band.width);
  levels.check("attack_level", band.attack_level);
  decays.check("attack_decay", band.attack_decay);
  levels.check("tail_level", band.tail_level);
  decays.check("tail_decay", band.tail_decay);
}

template <class Part>
void check_all(std::string_view name, const std::vector<Part>& parts, std::size_t most) {
  if (parts.size() > most) {
    fail(ErrorKind::value, "{} has {} entries; allowed are at most {}", name, parts.size(), most);
  }
  for (std::size_t i = 0; i < parts.size(); ++i) {
    named(fmt::format("{}[{}]", name, i), [&] { check(parts[i]); });
  }
}

}  // namespace

Material::Material(Coefficients coefficients) : coefficients_(std::move(coefficients)) {
  named("Material", [&] {
    check_all("modes", coefficients_.modes, max_modes);
    check_all("noise", coefficients_.noise, max_noise_bands);
    contact_times.check("contact_time", coefficients_.contact_time);
    frictions.check("friction", coefficients_.friction);
  });
}

Array Material::render(const Collision& collision, double fs) const {
  return named("Material.render", [&] {
    sample_rates.check("fs", fs);
    Voice voice;
    const Lifetime lifetime = {0, start_voice(*this, collision, fs, voice)};
    Array sound = Array::empty({lifetime.end}, DType::float32);
    const std::span samples(static_cast<float*>(sound.data()), lifetime.end);
    run_tasks(1, 1,
              [&](Index) { dispatch_to_cpu(MixPlan{{&voice, 1}, &lifetime, 0, samples}, {}); });
    return sound;
  });
}

}  // namespace abreast::signal
