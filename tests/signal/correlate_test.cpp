#include "core/views.hpp"
#include "signal/signals.hpp"

namespace abreast::testing {
namespace {

using signal::Method;
using signal::Mode;

Number plain_pearson(const Number* x, const Row& y) {
  const auto count = static_cast<double>(y.size());
  const Number x_mean = std::accumulate(x, x + y.size(), Number()) / count;
  const Number y_mean = std::accumulate(y.begin(), y.end(), Number()) / count;
  Number product;
  double x_spread = 0;
  double y_spread = 0;
  for (std::size_t i = 0; i < y.size(); ++i) {
    product += (x[i] - x_mean) * std::conj(y[i] - y_mean);
    x_spread += std::norm(x[i] - x_mean);
    y_spread += std::norm(y[i] - y_mean);
  }
  return x_spread == 0 ? 0 : product / std::sqrt(x_spread * y_spread);
}

class Correlation : public SignalTest {
 protected:
  static double bound(DType dtype) { return is_single(dtype) ? 2e-6 : 1e-13; }

  Array convolve(const Rows& x, const Rows& h, DType dtype, Mode mode, Method method) {
    const Array in2 = array_of(h, dtype, device());
    return run(x, dtype, [&](const View& signal, const Execution& execution) {
      return signal::convolve(signal, {.in2 = in2, .mode = mode, .method = method, .axis = 1},
                              execution);
    });
  }
};

TEST_P(Correlation, SmokeModesAndMethods) {
  for (int trial = 0; trial < 24; ++trial) {
    const DType dtype = signal_types[trial % 4];
    const auto mode = static_cast<Mode>(trial % 3);
    const int length = between(random(), 1, trial % 5 == 0 ? 100 : 12'000);
    const int taps = between(random(), 1, 200);
    const Rows x = noise(2, length, dtype, random());
    const Rows h = noise(trial % 7 % 2 + 1, taps, dtype, random());
    const int first = mode == Mode::full   ? 0
                      : mode == Mode::same ? (taps - 1) / 2
                                           : std::min(length, taps) - 1;
    const int count = mode == Mode::full   ? length + taps - 1
                      : mode == Mode::same ? length
                                           : std::abs(length - taps) + 1;
    EXPECT_LT(error_of(convolve(x, h, dtype, mode, trial < 12 ? Method::fft : Method::direct),
                       each_row(x,
                                [&](const Row& row, auto channel) {
                                  return plain_fir(row, h[channel % h.size()], count, 1, 1, first);
                                })),
              bound(dtype))
        << trial;
  }
}

TEST_P(Correlation, LongKernelsTakeSeveralTrips) {
  const int most_bits = GetParam() == "emulated" || GetParam() == "baseline" ? 17 : 21;
  for (int bits = 12; bits <= most_bits; ++bits) {
    const DType dtype = signal_types[bits == 14 ? 1 : bits == 15 ? 2 : 0];
    const std::int64_t taps = (std::int64_t{1} << bits) - 3;
    const Rows x = noise(1, bits == 13 ? 12 * taps : taps + 2, dtype, random());
    // A few echoes have a simple answer, and a spectrum without gaps.
    Row h(taps);
    Row expected(x[0].size() + taps - 1);
    for (const std::int64_t delay : {std::int64_t{0}, taps / 3, taps - 1}) {
      h[delay] = delay == 0 ? 1 : -0.25;
      for (std::size_t n = 0; n < x[0].size(); ++n) expected[n + delay] += h[delay] * x[0][n];
    }
    EXPECT_LT(error_of(convolve(x, {h}, dtype, Mode::full, Method::automatic), {expected}),
              bound(dtype))
        << bits;
  }
}

TEST_P(Correlation, FewLagsOfALongKernel) {
  for (const DType dtype : signal_types) {
    const Rows x = noise(2, 6011, dtype, random());
    const Rows h = noise(is_single(dtype) ? 2 : 1, 6000, DType::float32, random());
    const Array in2 = array_of(h, DType::float32, device());
    const Array y = run(x, dtype, [&](const View& signal, const Execution& execution) {
      return signal::convolve(signal, {.in2 = in2, .mode = Mode::valid, .axis = 1}, execution);
    });
    EXPECT_LT(error_of(y, each_row(x,
                                   [&](const Row& row, auto channel) {
                                     return plain_fir(row, h[channel % h.size()], 12, 1, 1, 5999);
                                   })),
              bound(dtype));
  }
}

TEST_P(Correlation, NanStaysWithinTheKernel) {
  Rows x = noise(1, 20'000, DType::float32, random());
  x[0][8100] = std::nan("");
  const Row y = rows_of(convolve(x, noise(1, 300, DType::float32, random()), DType::float32,
                                 Mode::full, Method::fft))[0];
  for (int m = 0; m < std::ssize(y); ++m)
    ASSERT_EQ(std::isnan(y[m].real()), m >= 8100 && m < 8400) << m;
}

TEST_P(Correlation, NormalizedSurvivesOffsetsAndSilence) {
  for (const DType dtype : signal_types) {
    for (const int length : {5, 250}) {
      Rows x = noise(2, 3000, dtype, random());
      for (Number& value : x[1]) value += 1000;
      for (int at = 1000; at < 2000; ++at) x[0][at] *= at < 1500 ? 0x1p-60 : 0;
      const Rows pattern = noise(1, length, dtype, random());
      const Array held = array_of(pattern, dtype);
      const Array y = run(x, dtype, [&](const View& signal, const Execution& execution) {
        return signal::normalized_correlate(signal, {.pattern = only_row(held)}, execution);
      });
      EXPECT_LT(error_of(y, each_row(x,
                                     [&](const Row& row, auto) {
                                       Row expected(row.size() - length + 1);
                                       for (std::size_t at = 0; at < expected.size(); ++at)
                                         expected[at] = plain_pearson(&row[at], pattern[0]);
                                       return expected;
                                     })),
                is_single(dtype) ? 1e-6 : 1e-10);
    }
  }
}

TEST_P(Correlation, NormalizedFindsNoMatchInRoundingErrors) {
  Rows x = noise(1, 6000, DType::float32, random());
  for (int at = 3000; at < 6000; ++at) x[0][at] *= 0x1p-60;
  const Array pattern = array_of(noise(1, 1000, DType::float32, random()), DType::float32);
  const Array y = run(x, DType::float32, [&](const View& signal, const Execution& execution) {
    return signal::normalized_correlate(signal, {.pattern = only_row(pattern)}, execution);
  });
  const Row scores = rows_of(y)[0];
  EXPECT_EQ(Row(scores.begin() + 3000, scores.end()), Row(2001));
}

TEST_P(Correlation, IntegersGiveWholeNumbers) {
  std::vector<double> bits(20'000);
  for (double& bit : bits) bit = between(random(), -1, 1);
  const Array x = copy_to(array_of(bits, {20'000}, DType::int16), device());
  const auto convolve_by = [&](Method method) {
    return signal::convolve(x, {.in2 = slice(x, 0, 0, 300), .method = method},
                            {.device = device()});
  };
  EXPECT_TRUE(same_bits(convolve_by(Method::fft), convolve_by(Method::direct)));
}

TEST_P(Correlation, SmokePearsonOfEveryPair) {
  int trial = 0;
  for (const auto& [series, length] :
       {std::pair(3, 2500), {40, 300}, {5, 1030}, {18, 2}, {200, 37}, {70, 20}}) {
    const DType dtype = signal_types[trial++ % 4];
    Rows x = noise(series, length, dtype, random());
    for (Number& value : x[0]) value += 1000;
    const Rows y = trial % 3 == 0 ? noise(series + 2, length, dtype, random()) : x;
    const Array held = array_of(y, dtype);
    const Array r = run(x, dtype, [&](const View& signal, const Execution& execution) {
      return signal::pearson(
          signal, {.y = trial % 3 == 0 ? std::optional<View>(held) : std::nullopt}, execution);
    });
    EXPECT_LT(error_of(r, each_row(x,
                                   [&](const Row& row, auto) {
                                     Row expected(y.size());
                                     for (std::size_t other = 0; other < y.size(); ++other)
                                       expected[other] = plain_pearson(row.data(), y[other]);
                                     return expected;
                                   })),
              is_single(dtype) ? 2e-6 : 1e-12)
        << trial;
  }
}

INSTANTIATE_TEST_SUITE_P(Signal, Correlation, back_ends(), back_end_name);

}  // namespace
}  // namespace abreast::testing
