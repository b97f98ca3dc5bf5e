// Each frame is one thread's, with its samples in lanes. Both methods find one reflection
// coefficient for each order, and Levinson's recursion turns those into the polynomial.
#include "signal/lpc.hpp"

#include <algorithm>
#include <complex>
#include <limits>
#include <span>

#include "core/pool.hpp"
#include "core/real_types.hpp"
#include "core/target.hpp"
#include "core/threads.hpp"
#include "lanes/lanes.hpp"
#include "signal/cpu_lines.hpp"

namespace abreast {

using namespace signal;

namespace {

using Doubles = Reals<double>;
using Complex = std::complex<double>;
constexpr int lanes = width_of<Doubles>;
/// Sums have this many terms in flight, whatever the width of the machine's vectors.
constexpr int chains = 16;

/// White noise this far below a frame's power is assumed, so that no error reaches 0.
constexpr double noise_floor = 1e-14;
/// Below this part of the power, rounding the polynomial may move poles across the unit circle.
constexpr double delicate_error = 1e-5;

double conj_of(double value) { return value; }
Complex conj_of(Complex value) { return conj(value); }

/// The total of what `add(i, sum)` adds. It may look up to `chains` beyond `count`.
ABREAST_INLINE double sum_over(Index count, const auto& add) {
  Bundle<Doubles, chains / lanes> sums;
  ABREAST_UNROLL
  for (int j = 0; j < chains / lanes; ++j) sums[j] = splat<Doubles>(0);
  for (Index i = 0; i < count; i += chains) {
    ABREAST_UNROLL
    for (int j = 0; j < chains / lanes; ++j) sums[j] = add(i + j * lanes, sums[j]);
  }
  double terms[chains];
  ABREAST_UNROLL
  for (int j = 0; j < chains / lanes; ++j) store(sums[j], terms + j * lanes);
  ABREAST_UNROLL
  for (int half = chains / 2; half > 0; half /= 2) {
    ABREAST_UNROLL
    for (int j = 0; j < half; ++j) terms[j] += terms[j + half];
  }
  return terms[0];
}

double dot(const double* x, const double* y, Index count) {
  return sum_over(count, [&](Index i, Doubles sum) ABREAST_INLINE_LAMBDA {
    return fma(load<Doubles>(x + i), load<Doubles>(y + i), sum);
  });
}

/// Samples with `chains` zeros after them, and the imaginary parts `pitch` further on.
template <class Number>
struct Samples {
  static constexpr int parts = std::is_same_v<Number, Complex> ? 2 : 1;
  double* values;
  Index pitch;

  double* part(int index) const { return values + index * pitch; }
  Samples from(Index first) const { return {values + first, pitch}; }

  double energy(Index count) const {
    return dot(values, values, count) + (parts == 2 ? dot(part(1), part(1), count) : 0);
  }

  /// The sum of these times the conjugates of `other`.
  Number correlation(const Samples& other, Index count) const {
    const auto sum = [&](int p, int q) { return dot(part(p), other.part(q), count); };
    if constexpr (parts == 1) {
      return sum(0, 0);
    } else {
      return {sum(0, 0) + sum(1, 1), sum(1, 0) - sum(0, 1)};
    }
  }
};

/// One stage of the lattice: forward += k backward, and backward += conj(k) forward.
template <class Number>
void reflect(Samples<Number> forward, Samples<Number> backward, Number k, Index count) {
  const Doubles k_re = splat<Doubles>(std::real(k));
  const Doubles k_im = splat<Doubles>(std::imag(k));
  for (Index i = 0; i < count; i += lanes) {
    const Doubles f_re = load<Doubles>(forward.values + i);
    const Doubles b_re = load<Doubles>(backward.values + i);
    Doubles new_f_re = fma(k_re, b_re, f_re);
    Doubles new_b_re = fma(k_re, f_re, b_re);
    if constexpr (Samples<Number>::parts == 2) {
      const Doubles f_im = load<Doubles>(forward.part(1) + i);
      const Doubles b_im = load<Doubles>(backward.part(1) + i);
      new_f_re = minus_product(new_f_re, k_im, b_im);
      new_b_re = fma(k_im, f_im, new_b_re);
      store(fma(k_im, b_re, fma(k_re, b_im, f_im)), forward.part(1) + i);
      store(minus_product(fma(k_re, f_im, b_im), k_im, f_re), backward.part(1) + i);
    }
    store(new_f_re, forward.values + i);
    store(new_b_re, backward.values + i);
  }
}

/// a * b. GCC fuses the parts of `std::complex`'s own product on some instruction sets only.
double times(double a, double b) { return a * b; }
Complex times(Complex a, Complex b) {
  return {std::fma(a.real(), b.real(), -a.imag() * b.imag()),
          std::fma(a.real(), b.imag(), a.imag() * b.real())};
}

/// Adds `k` times the reversed conjugate to the inner coefficients of `a`, and scales them.
template <class Number>
void add_reversed(Number* a, int order, Number k, double scale) {
  for (int low = 1, high = order - 1; low <= high; ++low, --high) {
    const Number new_low = (a[low] + times(k, conj_of(a[high]))) * scale;
    a[high] = (a[high] + times(k, conj_of(a[low]))) * scale;
    a[low] = new_low;
  }
}

/// Schur and Cohn's test, which undoes Levinson's recursion in `a`.
template <class Number>
bool is_stable(Number* a, int order) {
  for (; order > 0; --order) {
    const double margin = 1 - std::norm(a[order]);
    if (!(margin > 0)) return false;
    add_reversed(a, order, -a[order], 1 / margin);
  }
  return true;
}

template <class Number>
class Analyser {
 public:
  Analyser(const LpcPlan& plan, const Launch& launch)
      : plan_(plan),
        launch_(launch),
        length_(plan.frames.length),
        pitch_(round_up(length_, chains) + chains),
        memory_((2 * parts * pitch_ + parts * (plan.order + 1)) * Index{sizeof(double)}),
        forward_{memory_.data<double>(), pitch_},
        backward_(forward_.from(parts * pitch_)),
        spare_(reinterpret_cast<Number*>(backward_.part(parts))) {}

  void analyse(Index frame) {
    launch_.poll();
    const std::span a(static_cast<Number*>(plan_.a) + frame * (plan_.order + 1), plan_.order + 1);
    const double scale = load_scaled(frame);
    const double energy = forward_.energy(length_);
    const double nothing = std::isfinite(energy) ? 0 : std::numeric_limits<double>::quiet_NaN();
    std::ranges::fill(a, nothing);
    a[0] = 1;
    plan_.gain[frame] = nothing;
    if (energy == 0 || nothing != 0) return;

    const double error =
        plan_.method == LpcMethod::burg ? burg(a.data(), energy) : yule_walker(a.data(), energy);
    if (error < delicate_error) stabilise(a);
    plan_.gain[frame] = std::sqrt(error * energy / static_cast<double>(length_)) / scale;
  }

 private:
  static constexpr int parts = Samples<Number>::parts;

  /// Scales by a power of two, so that squares neither overflow nor vanish. Returns it.
  double load_scaled(Index frame) {
    Doubles largest = splat<Doubles>(0);
    for (int part = 0; part < parts; ++part) {
      double* values = forward_.part(part);
      with_real_type(plan_.frames.dtype, [&]<class T>(T) {
        read_values(plan_.frames.line<const T>(parts * frame + part), 0, length_, values);
      });
      std::fill(values + length_, values + pitch_, 0);
      for (Index i = 0; i < length_; i += lanes) {
        largest = max(largest, abs(load<Doubles>(values + i)));
      }
    }
    double peaks[lanes];
    store(largest, peaks);
    const double scale =
        std::ldexp(1.0, -std::clamp(std::ilogb(std::ranges::max(peaks)), -1000, 1000));
    for (double& value : std::span(forward_.values, parts * pitch_)) value *= scale;
    return scale;
  }

  /// Adds an order to `a`, and lessens `error`. False once no more can be learnt.
  static bool raise_order(Number* a, int order, Number k, double& error) {
    if (!(std::norm(k) < 1)) return false;
    add_reversed(a, order, k, 1);
    a[order] = k;
    error *= 1 - std::norm(k);
    return error > 10 * noise_floor;
  }

  // Both return the error's power as a part of the frame's.

  double burg(Number* a, double energy) {
    std::copy_n(forward_.values, parts * pitch_, backward_.values);
    double error = 1;
    for (int order = 1; order <= plan_.order; ++order) {
      poll_if_long();
      const Index count = length_ - order;
      const Samples<Number> ahead = forward_.from(order);
      for (int part = 0; part < parts; ++part) backward_.part(part)[count] = 0;
      const double both = ahead.energy(count) + backward_.energy(count) + 2 * noise_floor * energy;
      const Number k = ahead.correlation(backward_, count) * (-2 / both);
      if (!raise_order(a, order, k, error)) break;
      reflect(ahead, backward_, k, count);
    }
    return error;
  }

  double yule_walker(Number* a, double energy) {
    const double total = energy * (1 + noise_floor);
    Number* const lags = spare_;
    double error = 1;
    for (int order = 1; order <= plan_.order; ++order) {
      poll_if_long();
      lags[order] = forward_.from(order).correlation(forward_, length_ - order) / total;
      Number missed = 0;
      for (int i = 0; i < order; ++i) missed += times(a[i], lags[order - i]);
      if (!raise_order(a, order, -missed / error, error)) break;
    }
    return error;
  }

  /// Draws the poles in until they are clearly inside the unit circle, if they are not.
  void stabilise(std::span<Number> a) {
    const auto shrink = [&](Number* target, double radius) {
      double power = 1;
      for (std::size_t i = 0; i < a.size(); ++i, power *= radius) target[i] = a[i] * power;
    };
    for (int bits = 48; bits >= 0; bits -= 2) {
      // The test has rounding errors too, so it is put to poles that lie a little further out.
      const double step = std::ldexp(1.0, -bits);
      shrink(spare_, 1 + step / 4);
      if (is_stable(spare_, plan_.order)) return;
      shrink(a.data(), 1 - step);
    }
  }

  void poll_if_long() const {
    if (length_ > 100'000) launch_.poll();
  }

  const LpcPlan& plan_;
  const Launch& launch_;
  Index length_;
  Index pitch_;
  Allocation memory_;
  Samples<Number> forward_;
  Samples<Number> backward_;
  Number* spare_;  ///< As long as the polynomial.
};

template <class Number>
void analyse_all(const LpcPlan& plan, const Launch& launch) {
  const Index frames = plan.frames.channels();
  const double frame_ns = 0.3 * plan.order * static_cast<double>(plan.frames.length + 50);
  const auto frames_in_task = static_cast<Index>(std::max(20'000 / frame_ns, 1.0));
  run_tasks(ceil_div(frames, frames_in_task), threads_for(frame_ns * frames), [&](Index task) {
    Analyser<Number> analyser(plan, launch);
    const Index end = std::min(frames, (task + 1) * frames_in_task);
    for (Index frame = task * frames_in_task; frame < end; ++frame) analyser.analyse(frame);
  });
}

}  // namespace

template <>
void kernel<this_target>(const LpcPlan& plan, const Launch& launch) {
  plan.frames.parts == 2 ? analyse_all<Complex>(plan, launch) : analyse_all<double>(plan, launch);
}

}  // namespace abreast
