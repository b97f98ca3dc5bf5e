// Learning: first the modes, then the noise that makes up what they lack.
#pragma once

#include <span>
#include <vector>

#include "abreast/signal/impact.hpp"
#include "core/launch.hpp"
#include "core/portable.hpp"

namespace abreast::signal::impact {

struct Hit {
  std::span<const double> samples;
  double fs;

  double seconds() const { return static_cast<double>(samples.size()) / fs; }
  /// The highest frequency that is learnt.
  double highest() const;
};

struct FittedModes {
  std::vector<Resonance> modes;
  std::vector<double> sound;  ///< Their sum, as long as the hit.
};

FittedModes fit_modes(const Hit& hit, int count, Interruption& interruption);

/// `modal` is the sound of the modes.
std::vector<NoiseBand> fit_noise(const Hit& hit, std::span<const double> modal,
                                 Interruption& interruption);

}  // namespace abreast::signal::impact
