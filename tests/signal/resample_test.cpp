#include "core/views.hpp"
#include "signal/signals.hpp"

namespace abreast::testing {
namespace {

class Resampling : public SignalTest {
 protected:
  static double bound(DType dtype) { return is_single(dtype) ? 2e-6 : 1e-12; }

  Array upfirdn(const Rows& x, DType dtype, const signal::UpfirdnOptions& options) {
    return run(x, dtype, [&](const View& signal, const Execution& execution) {
      return signal::upfirdn(signal, options, execution);
    });
  }
};

TEST_P(Resampling, SmokeRandomRatios) {
  constexpr int factors[] = {1, 1, 1, 2, 3, 4, 8, 13, 40, 147, 160, 1333};
  for (int trial = 0; trial < 60; ++trial) {
    const DType dtype = signal_types[trial % 4];
    const int up = factors[between(random(), 0, 11)];
    const int down = factors[between(random(), 0, 11)];
    const int length = between(random(), 1, std::min(6000, 6000 * down / up));
    const int channels = trial % 5 == 0 ? 3 : 1;
    const DType tap_type = trial % 7 == 0 ? DType::complex128 : DType::float64;
    const Rows h =
        noise(trial % 10 == 0 ? channels : 1,
              between(random(), 1, (trial % 3 == 0 ? 150 : 20) * up), tap_type, random());
    SCOPED_TRACE(std::to_string(up) + "/" + std::to_string(down) + " " + std::to_string(trial));
    const Rows x = noise(channels, length, dtype, random());
    const Array y = upfirdn(x, dtype, {.h = array_of(h, tap_type), .up = up, .down = down});
    const std::int64_t count = ((length - 1) * up + std::ssize(h[0]) - 1) / down + 1;
    EXPECT_LT(error_of(y, each_row(x,
                                   [&](const Row& row, auto channel) {
                                     return plain_fir(row, h[channel % h.size()], count, up, down);
                                   })),
              bound(dtype));
  }
}

TEST_P(Resampling, DesignedFiltersMatchTheirTaps) {
  for (const auto& [up, down] :
       {std::pair(160, 147), {1, 8}, {2, 1}, {400, 1333}, {1, 50}, {10007, 9001}, {1001, 20011}}) {
    const int rate = std::max(up, down);
    Row h = rows_of(signal::firwin({.numtaps = 20 * rate + 1,
                                    .cutoff = {1.0 / rate},
                                    .width = {},
                                    .window = {signal::Window::Kind::kaiser, 5}}))[0];
    for (Number& tap : h) tap *= up;
    for (const DType dtype : {DType::float32, DType::float64}) {
      SCOPED_TRACE(std::to_string(up) + "/" + std::to_string(down));
      const Rows x = noise(1, 20'000, dtype, random());
      const signal::ResampleOptions options{.up = up, .down = down, .axis = 1};
      const Array y = run(x, dtype, [&](const View& signal, const Execution& execution) {
        return signal::resample_poly(signal, options, execution);
      });
      EXPECT_LT(
          error_of(y, {plain_fir(x[0], h, (20'000 * up + down - 1) / down, up, down, 10 * rate)}),
          bound(dtype));
    }
  }
}

TEST_P(Resampling, LongPeriodsRepeatTheirResults) {
  constexpr int up = 4099;
  constexpr int down = 3001;
  constexpr int periods = 11;
  const Row period = noise(1, down, DType::float32, random())[0];
  Rows x(1);
  for (int i = 0; i < periods; ++i) x[0].insert(x[0].end(), period.begin(), period.end());
  const signal::ResampleOptions options{
      .up = up, .down = down, .axis = 1, .padtype = signal::Extension::wrap};
  const Array y = run(x, DType::float32, [&](const View& signal, const Execution& execution) {
    return signal::resample_poly(signal, options, execution);
  });
  const Array once = signal::resample_poly(array_of({period}, DType::float32), options);
  for (std::int64_t i = 0; i < periods; ++i)
    EXPECT_TRUE(same_bits(slice(y, 1, i * up, (i + 1) * up), once)) << i;
}

TEST_P(Resampling, NanStaysWithinTheTaps) {
  for (const auto& [up, down] : {std::pair(1, 1), {3, 2}, {1, 20}}) {
    Rows x = noise(1, 3000, DType::float32, random());
    x[0][1000] = std::nan("");
    x[0][2000] = INFINITY;
    const Rows h = {Row(45, 0.25)};
    const Row y = rows_of(
        upfirdn(x, DType::float32, {.h = array_of(h, DType::float64), .up = up, .down = down}))[0];
    for (int m = 0; m < std::ssize(y); ++m) {
      const auto reaches = [&, rate = up, time = m * down](int n) {
        return time >= n * rate && time < n * rate + 45;
      };
      ASSERT_EQ(std::isnan(y[m].real()), reaches(1000)) << m;
      ASSERT_EQ(std::isinf(y[m].real()), reaches(2000)) << m;
    }
  }
}

TEST_P(Resampling, ExtensionsRepeatBeyondAShortSignal) {
  using enum signal::Extension;
  const std::pair<signal::Extension, Row> cases[] = {
      {symmetric, {3, 10, 10, 3, 1, 1, 3, 10}},
      {reflect, {10, 3, 1, 3, 10, 3, 1, 3}},
      {antisymmetric, {3, 10, -10, -3, -1, 1, 3, 10}},
      {antireflect, {-26, -19, -17, -15, -8, -1, 1, 3}},
      {smooth, {-9, -7, -5, -3, -1, 1, 3, 10}},
      {line, {-21.5, -17, -12.5, -8, -3.5, 1, 3, 10}},
      {wrap, {3, 10, 1, 3, 10, 1, 3, 10}},
      {edge, {1, 1, 1, 1, 1, 1, 3, 10}}};
  for (const auto& [mode, expected] : cases) {
    const bool shares_ends = mode == reflect || mode == antireflect;
    Row delay(shares_ends ? 7 : 6);
    delay.back() = 1;
    const Array y = upfirdn({{1, 3, 10}}, DType::float32,
                            {.h = array_of({delay}, DType::float64), .mode = mode});
    EXPECT_EQ(rows_of(slice(y, 1, 0, 8))[0], expected) << static_cast<int>(mode);
  }
}

TEST_P(Resampling, BlocksJoinToTheSameBits) {
  for (const auto& [up, down] : {std::pair(160, 147), {1, 3}, {1, 30}, {10007, 9001}}) {
    const Array x =
        array_of(noise(2, 3000, DType::complex64, random()), DType::complex64, device());
    const Array whole =
        signal::resample_poly(x, {.up = up, .down = down, .axis = 1}, {.device = device()});
    signal::Resampler resampler({.up = up, .down = down, .axis = 1});
    std::int64_t made = 0;
    const auto expect_next = [&](const Array& part) {
      EXPECT_TRUE(same_bits(part, slice(whole, 1, made, made + part.shape()[1])));
      made += part.shape()[1];
    };
    for (const auto& [begin, end] : {std::pair(0, 1), {1, 1}, {1, 300}, {300, 307}, {307, 3000}}) {
      expect_next(resampler(slice(x, 1, begin, end), {.device = device()}));
    }
    expect_next(resampler.flush({.device = device()}));
    EXPECT_EQ(made, whole.shape()[1]);
  }
}

INSTANTIATE_TEST_SUITE_P(Signal, Resampling, back_ends(), back_end_name);

}  // namespace
}  // namespace abreast::testing
