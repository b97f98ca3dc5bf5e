// One collision while it sounds: a lane for each mode and for each band of noise.
#pragma once

#include <cstdint>
#include <span>

#include "abreast/signal/impact.hpp"
#include "core/portable.hpp"

namespace abreast::signal::impact {

/// Lanes are summed in rows of this many, whatever the width of the machine's vectors.
inline constexpr int row_lanes = max_noise_bands;
inline constexpr int mode_rows = max_modes / row_lanes;

/// Masses on springs: velocity -= damping * velocity + stiffness * position; position += velocity.
/// Unlike the direct form, this keeps low frequencies and slow decays accurate in a float.
struct Springs {
  float stiffness[row_lanes];
  float damping[row_lanes];
};

struct Motion {
  float position[row_lanes];
  float velocity[row_lanes];
};

struct Envelopes {
  float level[row_lanes];
  float loss[row_lanes];  ///< The part of the level that goes in each sample.
};

struct alignas(64) Voice {
  Springs modes[mode_rows];
  Motion ringing[mode_rows];

  // White noise drives a spring whose position drives another, whose velocity is the band.
  std::uint32_t random[row_lanes];
  float drive[row_lanes];
  Springs bands;
  Motion stages[2];
  Envelopes attack;
  Envelopes tail;
};

/// When a voice sounds, in the mixer's samples.
struct Lifetime {
  Index begin = 0;
  Index end = 0;
};

/// Checks the collision, and sets `voice` going. Returns how many samples it lasts.
Index start_voice(const Material& material, const Collision& collision, double fs, Voice& voice);

/// Writes the sum of some voices, from the time `now` on.
struct MixPlan {
  std::span<Voice> voices;
  const Lifetime* lifetimes;
  Index now;
  std::span<float> sum;
};

}  // namespace abreast::signal::impact
