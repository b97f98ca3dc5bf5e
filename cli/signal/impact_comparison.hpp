// How near a material comes to a recorded hit.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "abreast/signal.hpp"

namespace abreast::cli {

class ImpactComparison {
 public:
  /// `recording` is (frames, channels), in floating point.
  ImpactComparison(const View& recording, double fs, const signal::Material& material);

  const signal::HitSpan& hit() const { return hit_; }
  /// The RMS difference in decibels of the third-octave bands from 100 Hz to 16 kHz.
  double spectral_distance() const;
  /// The two spectra side by side, and below them their levels by band and by time.
  void draw(const std::filesystem::path& path, const std::string& heading) const;

  struct Sound {
    std::string name;
    double fs;
    std::vector<double> samples = {};
    Array density = {};
  };

 private:
  signal::HitSpan hit_;
  Sound recorded_;
  Sound made_;
};

}  // namespace abreast::cli
