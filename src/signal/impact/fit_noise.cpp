// Both the hit and the modes become a table of power by band and time. Envelopes are then chosen
// that close the gap, allowing for what each band of noise spills into the others.
#include <algorithm>
#include <bit>
#include <numbers>

#include "signal/impact/bands.hpp"
#include "signal/impact/climb.hpp"
#include "signal/impact/fit.hpp"
#include "signal/impact/fourier.hpp"
#include "signal/impact/limits.hpp"

namespace abreast::signal::impact {
namespace {

using std::numbers::pi;
constexpr int band_count = max_noise_bands;

/// A value for each band, in each stretch of time.
using Table = std::vector<std::array<double, band_count>>;

/// Bands that fade into each other, and stretches of time that grow as the sound slows.
class Grid {
 public:
  explicit Grid(const Hit& hit) : fs_(hit.fs) {
    const std::vector<double> edges = band_edges(hit.highest());
    for (int i = 0; i < band_count; ++i) bands.push_back(band_between(edges[i], edges[i + 1]));
    const Index length = std::ssize(hit.samples);
    for (starts = {0}; starts.back() < length;) {
      const Index step = std::max(static_cast<Index>(0.004 * fs_), starts.back() * 2 / 5);
      starts.push_back(starts.back() + step * 3 / 2 > length ? length : starts.back() + step);
    }
  }

  std::size_t stretches() const { return starts.size() - 1; }

  /// The part of the power at `frequency` that counts for a band.
  double share(int band, double frequency) const {
    const double centre = bands[band].frequency;
    const int neighbour = band + (frequency < centre ? -1 : 1);
    const bool is_outer = neighbour < 0 || neighbour == band_count;
    const double reach = is_outer ? std::min(bands[band].width, centre)
                                  : std::abs(bands[neighbour].frequency - centre);
    const double distance = std::abs(frequency - centre) / reach;
    return distance < 1 ? std::pow(std::cos(pi / 2 * distance), 2) : 0;
  }

  Table powers_of(std::span<const double> samples, Interruption& interruption) {
    const std::size_t length = std::bit_ceil(samples.size() + static_cast<std::size_t>(fs_ / 10));
    const Fourier::Bins spectrum = fourier_.forward(samples, length);
    Table powers(stretches());
    for (int band = 0; band < band_count; ++band) {
      interruption.poll();
      Fourier::Bins bins(length);
      for (std::size_t i = 0; i < spectrum.size(); ++i) {
        bins[i] = spectrum[i] * std::sqrt(2 * share(band, fs_ * i / length));
      }
      const Fourier::Bins analytic = fourier_.inverse(bins);
      for (std::size_t i = 0; i < stretches(); ++i) {
        // The first takes what the filter has spread to before the onset.
        const Index first = i == 0 ? -static_cast<Index>(fs_ / 20) : starts[i];
        for (Index n = first; n < starts[i + 1]; ++n) {
          powers[i][band] += norm(analytic[n & (length - 1)]) / (starts[i + 1] - starts[i]);
        }
      }
    }
    return powers;
  }

  /// How the power of one band of noise is shared among all.
  std::array<double, band_count> spill_of(const NoiseBand& band) const {
    constexpr double step = 2;
    const BandFilter filter(band.frequency, band.width, fs_);
    const double scale = 2 * step / fs_ / filter.total_power();
    std::array<double, band_count> shares = {};
    for (int i = 0; i * step < std::min(fs_ / 2, 2 * highest_heard); ++i) {
      const double power = scale * filter.power_at(2 * pi * i * step / fs_);
      for (int other = 0; other < band_count; ++other) {
        shares[other] += power * share(other, i * step);
      }
    }
    return shares;
  }

  /// The mean square of a band's envelope in one stretch.
  double power_of(const NoiseBand& band, std::size_t stretch) const {
    const double begin = starts[stretch] / fs_;
    const double span = starts[stretch + 1] / fs_ - begin;
    const auto mean = [&](double rate) {
      return std::exp(-rate * begin) * -std::expm1(-rate * span) / (rate * span);
    };
    return band.attack_level * band.attack_level * mean(2 * band.attack_decay) +
           2 * band.attack_level * band.tail_level * mean(band.attack_decay + band.tail_decay) +
           band.tail_level * band.tail_level * mean(2 * band.tail_decay);
  }

  std::vector<NoiseBand> bands;
  std::vector<Index> starts;  ///< And the end of the last.

 private:
  double fs_;
  Fourier fourier_;
};

class NoiseFit {
 public:
  NoiseFit(const Hit& hit, std::span<const double> modal, Interruption& interruption)
      : grid_(hit),
        wanted_(grid_.powers_of(hit.samples, interruption)),
        made_(grid_.powers_of(modal, interruption)),
        slowest_(3 / hit.seconds()) {
    for (const auto& stretch : wanted_) floor_ = std::max(floor_, std::ranges::max(stretch) * 1e-7);
    for (int band = 0; band < band_count; ++band) {
      spills_[band] = grid_.spill_of(grid_.bands[band]);
      const auto log_level = [&](std::size_t stretch) {
        return std::log(wanted_[stretch][band] + floor_) / 2 - 1;
      };
      logs_[band] = {log_level(0), std::log(std::min(200.0, fastest(band))),
                     log_level(wanted_.size() / 2), std::log(3 * slowest_)};
      add(band, 1, made_);
    }
  }

  void improve(int band) {
    add(band, -1, made_);
    climb(logs_[band], {0.4, 0.3, 0.4, 0.3}, 3, [&] {
      trial_ = made_;
      add(band, 1, trial_);
      return -divergence(trial_);
    });
    add(band, 1, made_);
  }

  NoiseBand result(int band) const {
    const auto decay = [&](double log) {
      return std::max(std::min(std::exp(log), fastest(band)), slowest_);
    };
    NoiseBand noise = grid_.bands[band];
    noise.attack_level = std::exp(logs_[band][0]);
    noise.attack_decay = decay(logs_[band][1]);
    noise.tail_level = std::exp(logs_[band][2]);
    noise.tail_decay = decay(logs_[band][3]);
    return noise;
  }

 private:
  /// A faster envelope would be over before the band's filter had filled.
  double fastest(int band) const { return std::min(grid_.bands[band].width / 2, 1000.0); }

  void add(int band, double sign, Table& table) const {
    const NoiseBand noise = result(band);
    for (std::size_t i = 0; i < table.size(); ++i) {
      const double power = sign * grid_.power_of(noise, i);
      for (int other = 0; other < band_count; ++other)
        table[i][other] += power * spills_[band][other];
    }
  }

  /// Compares the fourth roots of powers, which is about how loudness grows.
  double divergence(const Table& made) const {
    double sum = 0;
    for (std::size_t i = 0; i < made.size(); ++i) {
      for (int band = 0; band < band_count; ++band) {
        const double power = std::max(made[i][band], 0.0) + floor_;
        const double root = std::sqrt(std::sqrt(power));
        // A beta divergence, without its constant term. It is least where mean powers agree.
        sum += root * (4 + (wanted_[i][band] + floor_) / power * (4.0 / 3));
      }
    }
    return sum;
  }

  Grid grid_;
  Table wanted_;
  Table made_;
  Table trial_;
  double slowest_;
  double floor_ = std::numeric_limits<double>::min();
  std::array<std::array<double, band_count>, band_count> spills_ = {};
  /// Of each band's attack level and decay, and tail level and decay.
  std::array<std::array<double, 4>, band_count> logs_ = {};
};

}  // namespace

std::vector<NoiseBand> fit_noise(const Hit& hit, std::span<const double> modal,
                                 Interruption& interruption) {
  constexpr int sweeps = 30;
  NoiseFit fit(hit, modal, interruption);
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    interruption.poll();
    for (int band = 0; band < band_count; ++band) fit.improve(band);
  }
  std::vector<NoiseBand> bands(band_count);
  for (int band = 0; band < band_count; ++band) bands[band] = fit.result(band);
  return bands;
}

}  // namespace abreast::signal::impact
