// The modes of a thin plate, by Kirchhoff's theory, as a ball excites them and the air carries
// them.
#include <algorithm>
#include <numbers>

#include "core/names.hpp"
#include "signal/impact/bands.hpp"
#include "signal/impact/contact.hpp"
#include "signal/impact/limits.hpp"

namespace abreast::signal {

using namespace impact;

namespace {

using std::numbers::pi;

constexpr double steel_density = 7850;
constexpr double steel_contact_modulus = 230e9;
constexpr double speed_of_sound = 343;
/// What the supports and the air take from every mode.
constexpr double mounting_decay = 6;
/// Of the length and the width. Off every line of symmetry, where half the modes have a node.
constexpr double struck_at[] = {0.37, 0.43};
/// The RMS at the start. How loud a hit is depends on the room, so presets are all made alike.
constexpr double starting_level = 0.08;
/// The ball's own click, against that.
constexpr double click_level = 0.5;
constexpr std::size_t most_plate_modes = 1'000'000;

constexpr std::string_view preset_names[] = {"glass", "wood", "plastic"};
/// Soda-lime glass, oak and ABS.
const Plate presets[] = {{.modulus = 70e9,
                          .density = 2500,
                          .loss_factor = 0.001,
                          .length = 0.16,
                          .width = 0.11,
                          .thickness = 0.005,
                          .poisson = 0.22,
                          .friction = 0.5},
                         {.modulus = 12e9,
                          .cross_modulus = 1e9,
                          .density = 700,
                          .loss_factor = 0.02,
                          .length = 0.36,
                          .width = 0.15,
                          .thickness = 0.014,
                          .poisson = 0.1},
                         {.modulus = 2.3e9,
                          .density = 1050,
                          .loss_factor = 0.04,
                          .length = 0.15,
                          .width = 0.1,
                          .thickness = 0.003,
                          .poisson = 0.35,
                          .friction = 0.3}};

void check(const Plate& plate) {
  constexpr Limits moduli = {1e5, 2e12};
  constexpr Limits sides = {0.001, 100};
  moduli.check("modulus", plate.modulus);
  moduli.check("cross_modulus", plate.cross_modulus.value_or(plate.modulus));
  Limits{1, 25'000}.check("density", plate.density);
  Limits{0, 1}.check("loss_factor", plate.loss_factor);
  sides.check("length", plate.length);
  sides.check("width", plate.width);
  Limits{1e-5, std::min(plate.length, plate.width) / 2}.check("thickness", plate.thickness);
  Limits{0, 0.5}.check("poisson", plate.poisson);
  frictions.check("friction", plate.friction);
  Limits{5e-4, 0.1}.check("ball_radius", plate.ball_radius);
}

double contact_time_of(const Plate& plate) {
  // A ball presses across the grain.
  const double surface =
      plate.cross_modulus.value_or(plate.modulus) / (1 - plate.poisson * plate.poisson);
  const double mass = steel_density * 4 / 3 * pi * std::pow(plate.ball_radius, 3);
  const double time =
      hertz_contact_time(mass, plate.ball_radius, 1 / (1 / surface + 1 / steel_contact_modulus));
  return std::min(time, contact_times.high);
}

/// All that can be heard, in no order and at any scale.
std::vector<Resonance> modes_of(const Plate& plate, double contact_time) {
  // The root of the bending stiffness over the mass of a unit area.
  const auto bending = [&](double modulus) {
    return plate.thickness *
           std::sqrt(modulus / (12 * plate.density * (1 - plate.poisson * plate.poisson)));
  };
  const double along = bending(plate.modulus);
  const double across = bending(plate.cross_modulus.value_or(plate.modulus));
  const auto frequency_of = [&](int m, int n) {
    return pi / 2 * (along * std::pow(m / plate.length, 2) + across * std::pow(n / plate.width, 2));
  };
  // Below this, bending waves are slower than sound and radiate poorly.
  const double coincidence = speed_of_sound * speed_of_sound / (2 * pi * std::sqrt(along * across));

  std::vector<Resonance> modes;
  for (int m = 1; frequency_of(m, 1) < highest_heard; ++m) {
    for (int n = 1; frequency_of(m, n) < highest_heard; ++n) {
      const double frequency = frequency_of(m, n);
      if (frequency < lowest_heard) continue;
      const double shape = std::sin(m * pi * struck_at[0]) * std::sin(n * pi * struck_at[1]);
      const double radiation = std::sqrt(std::min(frequency / coincidence, 1.0));
      modes.push_back({frequency, mounting_decay + pi * plate.loss_factor * frequency,
                       shape * radiation * force_spectrum(frequency, contact_time)});
      if (modes.size() > most_plate_modes) {
        fail(ErrorKind::value, "the plate has over {} modes; make it smaller or thicker",
             most_plate_modes);
      }
    }
  }
  if (modes.empty()) {
    fail(ErrorKind::value, "the plate's lowest mode is at {:.0f} Hz; it needs one from {} to {} Hz",
         frequency_of(1, 1), lowest_heard, highest_heard);
  }
  return modes;
}

double rms_of(std::span<const Resonance> modes) {
  double power = 0;
  for (const Resonance& mode : modes) power += mode.amplitude * mode.amplitude / 2;
  return std::sqrt(power);
}

/// Attacks are the click of the ball's own sudden stop, and tails the modes that have no lane.
std::vector<NoiseBand> noise_of(std::span<const Resonance> others, double contact_time) {
  const std::vector<double> edges = band_edges(highest_heard);
  std::vector<NoiseBand> bands;
  double click_power = 0;
  for (int i = 0; i < max_noise_bands; ++i) {
    NoiseBand band = band_between(edges[i], edges[i + 1]);
    band.attack_level =
        band.frequency * force_spectrum(band.frequency, contact_time) * std::sqrt(band.width);
    band.attack_decay = std::min(band.width / 2, 0.1 / contact_time);
    click_power += band.attack_level * band.attack_level;

    double power = 0;
    double energy = 0;
    for (const Resonance& mode : others) {
      if (mode.frequency < edges[i] || mode.frequency >= edges[i + 1]) continue;
      power += mode.amplitude * mode.amplitude / 2;
      energy += mode.amplitude * mode.amplitude / 2 / mode.decay;
    }
    band.tail_level = std::sqrt(power);
    band.tail_decay = energy > 0 ? power / energy : band.attack_decay;
    bands.push_back(band);
  }
  for (NoiseBand& band : bands) {
    band.attack_level *= click_level * starting_level / std::sqrt(click_power);
  }
  return bands;
}

}  // namespace

Material Material::from_plate(const Plate& plate) {
  return named("Material.from_plate", [&] {
    check(plate);
    const double contact_time = contact_time_of(plate);
    std::vector<Resonance> modes = modes_of(plate, contact_time);
    const double scale = starting_level / rms_of(modes);
    for (Resonance& mode : modes) mode.amplitude *= scale;

    std::ranges::sort(modes, std::greater(), [](const Resonance& mode) {
      return mode.amplitude * mode.amplitude / mode.decay;
    });
    const std::size_t kept = std::min<std::size_t>(modes.size(), max_modes);
    std::vector<NoiseBand> noise = noise_of(std::span(modes).subspan(kept), contact_time);
    modes.resize(kept);
    std::ranges::sort(modes, {}, &Resonance::frequency);
    return Material({std::move(modes), std::move(noise), contact_time, plate.friction});
  });
}

Material Material::preset(std::string_view name) {
  return named("Material.preset",
               [&] { return from_plate(presets[parse_name<int>("name", name, preset_names)]); });
}

}  // namespace abreast::signal
