// Matching pursuit: takes the damped sinusoid that explains most of what is left, again and again.
#include <algorithm>
#include <bit>
#include <numbers>
#include <numeric>

#include "signal/impact/bands.hpp"
#include "signal/impact/climb.hpp"
#include "signal/impact/fit.hpp"
#include "signal/impact/fourier.hpp"

namespace abreast::signal::impact {
namespace {

using Complex = std::complex<double>;
using std::numbers::pi;

/// Faster decays are left to the noise.
constexpr double fastest_decay = 1000;
/// Energy counts for less where the spectrum is strong, by this power of its level. With 0 the
/// loudest octave would take every mode, though the ear hears the others as well.
constexpr double whitening = 0.5;
/// A mode with less of the hit's energy is not worth keeping.
constexpr double least_share = 1e-8;

/// The sum of samples[n] pole^n.
Complex transform_at(std::span<const double> samples, Complex pole) {
  // Several chains of Horner's rule, since one would wait for each product.
  constexpr int chains = 8;
  const Complex stride = std::pow(pole, chains);
  double re[chains] = {};
  double im[chains] = {};
  const std::size_t whole = samples.size() / chains * chains;
  std::copy(samples.begin() + whole, samples.end(), re);
  for (std::size_t end = whole; end > 0; end -= chains) {
    for (int i = 0; i < chains; ++i) {
      const double next = re[i] * stride.real() - im[i] * stride.imag() + samples[end - chains + i];
      im[i] = re[i] * stride.imag() + im[i] * stride.real();
      re[i] = next;
    }
  }
  Complex sum = 0;
  for (int i = chains - 1; i >= 0; --i) sum = sum * pole + Complex(re[i], im[i]);
  return sum;
}

class Pursuit {
 public:
  explicit Pursuit(const Hit& hit) : hit_(hit), rest_(hit.samples.begin(), hit.samples.end()) {
    const Fourier::Bins bins = fourier_.forward(rest_, std::bit_ceil(2 * rest_.size()));
    std::vector<double> below = {0};
    for (const Complex bin : bins) below.push_back(below.back() + norm(bin));
    // The mean power within half an octave.
    for (std::size_t i = 0; i < bins.size(); ++i) {
      const std::size_t low = i * 5 / 7;
      const std::size_t high = std::min(i * 7 / 5 + 2, bins.size());
      const double power = (below[high] - below[low]) / static_cast<double>(high - low);
      weights_.push_back(std::pow(power + 1e-7 * below.back() / bins.size(), -whitening));
    }
  }

  /// The best peak of the spectra that windows of several decays give. Its decay is 0 if none.
  Resonance next_candidate() {
    Resonance best;
    double best_score = 0;
    for (int step = 0; 1.2 * slowest() * std::pow(3, step) <= fastest_decay; ++step) {
      const double decay = 1.2 * slowest() * std::pow(3, step);
      std::vector<double> windowed(rest_.begin(), rest_.begin() + length_of(decay, 5));
      const double radius = std::exp(-decay / hit_.fs);
      for (double level = 1; double& sample : windowed) {
        sample *= std::exchange(level, level * radius);
      }
      const std::size_t length = std::bit_ceil(windowed.size());
      const Fourier::Bins bins = fourier_.forward(windowed, length);
      for (std::size_t i = 1; i + 1 < bins.size(); ++i) {
        const double frequency = hit_.fs * static_cast<double>(i) / static_cast<double>(length);
        const double power = norm(bins[i]);
        const double score = power * decay * weights_[i * (weights_.size() - 1) / (length / 2)];
        if (score > best_score && power > norm(bins[i - 1]) && power >= norm(bins[i + 1]) &&
            is_allowed(frequency, decay)) {
          best_score = score;
          best = {frequency, decay};
        }
      }
    }
    return best;
  }

  /// Fits the mode to what is left, and takes it out. Returns its energy.
  double take(Resonance& mode) {
    std::array<double, 2> place = {mode.frequency, std::log(mode.decay)};
    const auto projected = [&] { return project(place[0], std::exp(place[1])); };
    climb(place, {mode.decay / (4 * pi), 0.4}, 6, [&] { return projected().energy; });
    const Projection best = projected();
    mode = {place[0], std::exp(place[1]), abs(best.start), arg(best.start)};
    add(mode, -1);
    return best.energy;
  }

  void put_back(const Resonance& mode) { add(mode, 1); }
  const std::vector<double>& rest() const { return rest_; }

 private:
  struct Projection {
    Complex start = 0;  ///< The mode is the imaginary part of start pole^n.
    double energy = 0;
  };

  /// Slower modes could cancel each other for as long as the hit lasts, and swell after it.
  double slowest() const { return 6 / hit_.seconds(); }

  /// A mode must last for about a cycle, or its frequency means nothing.
  bool is_allowed(double frequency, double decay) const {
    return frequency >= lowest_heard && frequency <= hit_.highest() && decay >= slowest() &&
           decay <= std::min(fastest_decay, pi * frequency);
  }

  /// Until the level has fallen by exp(-depth).
  Index length_of(double decay, double depth) const {
    return std::min(std::ssize(rest_), static_cast<Index>(depth * hit_.fs / decay) + 4);
  }

  /// Least squares, over all time from the onset.
  Projection project(double frequency, double decay) const {
    if (!is_allowed(frequency, decay)) return {};
    const Complex pole = pole_of(frequency, decay, hit_.fs);
    const Complex match = transform_at(std::span(rest_).first(length_of(decay, 10)), pole);
    const double size = 1 / (1 - norm(pole));
    const Complex skew = 1.0 / (1.0 - pole * pole);
    const Complex cosine =
        2.0 * conj(size * match - skew * conj(match)) / (size * size - norm(skew));
    return {Complex(0, 1) * cosine, (cosine * match).real()};
  }

  void add(const Resonance& mode, double sign) {
    const Complex pole = pole_of(mode.frequency, mode.decay, hit_.fs);
    Complex value = sign * std::polar(mode.amplitude, mode.phase);
    for (double& sample : std::span(rest_).first(length_of(mode.decay, 16))) {
      sample += value.imag();
      value *= pole;
    }
  }

  Hit hit_;
  std::vector<double> rest_;
  std::vector<double> weights_;
  Fourier fourier_;
};

}  // namespace

FittedModes fit_modes(const Hit& hit, int count, Interruption& interruption) {
  const double energy =
      std::inner_product(hit.samples.begin(), hit.samples.end(), hit.samples.begin(), 0.0);
  Pursuit pursuit(hit);
  std::vector<Resonance> modes;
  while (std::ssize(modes) < count) {
    interruption.poll();
    Resonance mode = pursuit.next_candidate();
    if (mode.decay == 0) break;
    const bool is_faint = pursuit.take(mode) < least_share * energy;
    modes.push_back(mode);
    // Each mode was fitted with the later ones still in its way.
    if (is_faint || std::has_single_bit(modes.size()) || std::ssize(modes) == count) {
      for (Resonance& earlier : modes) {
        interruption.poll();
        pursuit.put_back(earlier);
        pursuit.take(earlier);
      }
    }
    if (is_faint) break;
  }
  std::ranges::sort(modes, {}, &Resonance::frequency);
  std::vector<double> sound(hit.samples.size());
  std::ranges::transform(hit.samples, pursuit.rest(), sound.begin(), std::minus());
  return {modes, sound};
}

}  // namespace abreast::signal::impact
