#include "signal/fir/dot.hpp"

#include <array>
#include <cmath>
#include <numbers>

#include "signal/fir/taps.hpp"

namespace abreast::signal {
namespace {

/// The powers' coefficients of the polynomial that meets `function` at the Chebyshev points of
/// [-1/2, 1/2].
template <int Degree>
std::array<double, Degree + 1> fit(const auto& function) {
  std::array<double, Degree + 1> points;
  std::array<double, Degree + 1> terms;
  for (int i = 0; i <= Degree; ++i) {
    points[i] = std::cos(std::numbers::pi * (i + 0.5) / (Degree + 1)) / 2;
    terms[i] = function(points[i]);
  }
  // Newton's divided differences, and then his form multiplied out.
  for (int order = 1; order <= Degree; ++order) {
    for (int i = Degree; i >= order; --i) {
      terms[i] = (terms[i] - terms[i - 1]) / (points[i] - points[i - order]);
    }
  }
  for (int order = Degree - 1; order >= 0; --order) {
    for (int i = order; i < Degree; ++i) terms[i] -= points[order] * terms[i + 1];
  }
  return terms;
}

template <class T>
void interpolate(const Fir& fir, Index segments, Dots<T>& dots) {
  constexpr int terms = tap_degree<T> + 1;
  const Ratio& ratio = fir.ratio;
  DotLayout& layout = dots.layout;
  const LowPass low_pass(fir);
  const Index bounds[] = {0, (ratio.taps - 1) % ratio.up + 1, ratio.up};
  for (int part = 0; part < 2; ++part) {
    const Index phases = bounds[part + 1] - bounds[part];
    const Index count = ceil_div(segments * phases, ratio.up);
    const double width =
        static_cast<double>(phases) / static_cast<double>(std::max<Index>(count, 1));
    layout.ranges[part] = {bounds[part], phases > 0 ? 1 / width : 0,
                           std::ssize(dots.taps) / layout.length};
    for (Index segment = 0; segment < count; ++segment) {
      dots.taps.resize(dots.taps.size() + terms * layout.length);
      T* last = &dots.taps.back() - (terms - 1) * layout.length;
      for (Index tap = bounds[part]; tap < ratio.taps; tap += ratio.up, --last) {
        const double middle =
            static_cast<double>(tap) - 0.5 + (static_cast<double>(segment) + 0.5) * width;
        const auto polynomial =
            fit<tap_degree<T>>([&](double x) { return low_pass(middle + x * width); });
        for (int power = 0; power < terms; ++power)
          last[power * layout.length] = static_cast<T>(polynomial[power]);
      }
    }
  }
}

template <class T>
void tabulate(const Fir& fir, Dots<T>& dots) {
  const Ratio& ratio = fir.ratio;
  DotLayout& layout = dots.layout;
  layout.last_row = std::min(ratio.up - 1, ratio.taps);
  const Index filter_size = (layout.last_row + 1) * layout.length;
  layout.filter_size = fir.filters > 1 ? filter_size : 0;
  dots.taps.resize(fir.filters * filter_size);
  const std::vector<double> taps = real_taps_of(fir);
  for (Index filter = 0; filter < fir.filters; ++filter) {
    for (Index phase = 0; phase <= layout.last_row; ++phase) {
      Index at = filter * filter_size + (phase + 1) * layout.length;
      for (Index tap = phase; tap < ratio.taps; tap += ratio.up) {
        dots.taps[--at] = static_cast<T>(taps[filter * ratio.taps + tap]);
      }
    }
  }
}

Index segment_count(const Ratio& ratio) {
  constexpr Index segments_per_crossing = 48;
  return ceil_div(segments_per_crossing * ratio.up, std::max(ratio.up, ratio.down));
}

template <class T>
bool is_interpolated(const Fir& fir) {
  // A table that fits a CPU's second cache is quicker than polynomials.
  constexpr Index most_tabulated = 1 << 16;
  const Index rows = (segment_count(fir.ratio) + 1) * (tap_degree<T> + 1);
  return fir.is_designed() && fir.ratio.taps > most_tabulated && fir.ratio.up > rows;
}

template <class T>
Dots<T> make_dots(const Fir& fir) {
  const Ratio& ratio = fir.ratio;
  Dots<T> dots{};
  DotLayout& layout = dots.layout;
  layout.partials = ratio.reach() <= 128 ? 8 : 32;
  layout.length = round_up(ratio.reach(), layout.partials);
  layout.is_interpolated = is_interpolated<T>(fir);
  layout.is_interpolated ? interpolate(fir, segment_count(ratio), dots) : tabulate(fir, dots);
  return dots;
}

}  // namespace

template <class T>
std::shared_ptr<const Dots<T>> dots_for(const Fir& fir) {
  return remembered_for(fir, is_interpolated<T>(fir) ? 0 : 1, 0, [&] { return make_dots<T>(fir); });
}

template std::shared_ptr<const Dots<float>> dots_for(const Fir&);
template std::shared_ptr<const Dots<double>> dots_for(const Fir&);

}  // namespace abreast::signal
