#include "core/views.hpp"
#include "signal/signals.hpp"

namespace abreast::testing {
namespace {

class Recursive : public SignalTest {
 protected:
  static double bound(DType dtype) { return is_single(dtype) ? 1e-5 : 1e-10; }

  void check_sosfilt(const View& sos, const Rows& x, DType dtype) {
    SCOPED_TRACE(std::string(name(dtype)) + " " + sos.shape().str() + " " +
                 std::to_string(x[0].size()));
    const Array y = run(
        x, dtype,
        [&](const View& signal, const Execution& execution) {
          return signal::sosfilt(signal, {.sos = sos}, execution).y;
        },
        true);
    EXPECT_LT(error_of(y, each_row(x, [&](const Row& row,
                                          auto) { return plain_cascade(row, rows_of(sos)); })),
              bound(dtype));
  }

  /// Feeds blocks of the given lengths, and compares with the whole.
  void check_stream(signal::Filter filter, DType dtype, std::initializer_list<std::int64_t> blocks,
                    const auto& plain) {
    const Rows x =
        noise(2, std::accumulate(blocks.begin(), blocks.end(), std::int64_t{0}), dtype, random());
    const Array y = array_of(x, dtype, device());
    std::int64_t begin = 0;
    for (const std::int64_t length : blocks) {
      const MutableView block = slice(y, 1, begin, begin + length);
      filter(block, {.out = block});
      begin += length;
    }
    EXPECT_LT(error_of(y, each_row(x, plain)), bound(dtype));
  }
};

TEST_P(Recursive, SmokeEveryOrderAndType) {
  for (int order = 1; order <= 18; ++order) {
    const DType dtype = signal_types[order % 3 == 0 ? order / 3 % 4 : 0];
    check_sosfilt(signal::butter({.order = order, .cutoff = {0.1}}),
                  noise(1, between(random(), 1100, 3000), dtype, random()), dtype);
  }
}

TEST_P(Recursive, ManyShortLinesAndFewLongOnes) {
  const Array sos =
      signal::cheby1(1, {.order = 2, .cutoff = {0.2, 0.3}, .btype = signal::Band::bandpass});
  for (const DType dtype : signal_types) {
    for (const auto& [channels, length] :
         {std::pair(1, 1), {70, 5}, {19, 100}, {9, 256}, {3, 8192}, {2, 16385}}) {
      check_sosfilt(sos, noise(channels, length, dtype, random()), dtype);
    }
  }
}

TEST_P(Recursive, HardFiltersKeepTheirPrecisionAcrossTiles) {
  // Enough tiles for two levels of a GPU's carries.
  const Rows x = noise(1, 300'000, DType::float32, random());
  check_sosfilt(signal::butter({.order = 8, .cutoff = {0.001}}), x, DType::float32);
  const signal::Polynomials notch = signal::iirnotch(50, 100, 48000);
  check_sosfilt(signal::tf2sos(notch.b, notch.a), x, DType::float32);
  const double dc_blocker[] = {1, -1, 0, 1, -0.9999, 0};
  check_sosfilt(View(dc_blocker, {1, 6}), x, DType::float32);
}

TEST_P(Recursive, IntegratorCountsExactlyThroughEveryLevel) {
  const std::int64_t length = GetParam() == "emulated" ? 300'001 : 9'000'001;
  const double integrator[] = {1, 0, 0, 1, -1, 0};
  const Array ones =
      copy_to(array_of(std::vector<double>(length, 1), {length}, DType::float32), device());
  std::vector<double> expected(length);
  std::iota(expected.begin(), expected.end(), 1);
  EXPECT_TRUE(
      values_of(signal::sosfilt(ones, {.sos = View(integrator, {6})}, {.device = device()}).y) ==
      expected);
}

TEST_P(Recursive, EachChannelHasItsOwnFilter) {
  for (const int length : {50, 3000}) {
    Rows sections;
    for (int channel = 0; channel < 5; ++channel) {
      for (const Row& row : rows_of(signal::butter({.order = 4, .cutoff = {0.1 + 0.1 * channel}})))
        sections.push_back(row);
    }
    const Array flat = array_of(sections, DType::float64);
    const View sos(static_cast<const double*>(flat.data()), {5, 2, 6});
    const Rows x = noise(5, length, DType::complex64, random());
    const Array y = run(
        x, DType::complex64,
        [&](const View& signal, const Execution& execution) {
          return signal::sosfilt(signal, {.sos = sos}, execution).y;
        },
        true);
    EXPECT_LT(error_of(y, each_row(x,
                                   [&](const Row& row, auto channel) {
                                     return plain_cascade(
                                         row, {sections[2 * channel], sections[2 * channel + 1]});
                                   })),
              1e-5);
  }
}

TEST_P(Recursive, UnstableAndComplexFiltersRunSerially) {
  check_sosfilt(array_of({{1, 0.5, 0, 1, -1.01, 0}}, DType::float64),
                noise(2, 2000, DType::float64, random()), DType::float64);
  check_sosfilt(array_of({{1, {0, 1}, 0, 1, {-0.5, 0.7}, 0.1}}, DType::complex128),
                noise(3, 200, DType::float32, random()), DType::float32);
}

TEST_P(Recursive, SectionsInABadOrderAreReordered) {
  // In its own order this filter's errors exceed its result, even in double precision.
  const Array sos =
      signal::butter({.order = 24, .cutoff = {0.01, 0.9}, .btype = signal::Band::bandstop});
  const Array y = run(
      {Row(20'000, 1)}, DType::float32,
      [&](const View& signal, const Execution& execution) {
        return signal::sosfilt(signal, {.sos = sos}, execution).y;
      },
      true);
  EXPECT_LT(error_of(slice(y, 1, 15'000, 20'000), {Row(5000, 1)}), 1e-5);
}

TEST_P(Recursive, ALongEchoRunsSerially) {
  Row a(3001);
  a.front() = 1;
  a.back() = -0.5;
  const double one = 1;
  const Array held = array_of({a}, DType::float64);
  const Rows x = noise(1, 7000, DType::float64, random());
  const Array y = run(x, DType::float64, [&](const View& signal, const Execution& execution) {
    return signal::lfilter(signal, {.b = View(&one, {1}), .a = held}, execution).y;
  });
  EXPECT_LT(error_of(y, {plain_recursion(x[0], {1}, a)}), 1e-15);
}

TEST_P(Recursive, AStreamKeepsItsChannels) {
  const Array sos = signal::butter({.order = 2, .cutoff = {0.1}});
  signal::Filter filter(signal::SosfiltOptions{.sos = sos});
  filter(array_of(noise(1, 10, DType::float32, random()), DType::float32, device()));
  EXPECT_THROW(filter(array_of(noise(3, 10, DType::float32, random()), DType::float32, device())),
               Error);
}

TEST_P(Recursive, StreamsCarryTheirState) {
  const std::initializer_list<std::int64_t> blocks = {1, 0, 7, 256, 2001, 3, 40'000, 512, 5};
  const Array sos = signal::butter({.order = 14, .cutoff = {0.02}});
  const auto [b, a] = signal::sos2tf(signal::butter({.order = 5, .cutoff = {0.3}}));
  const Array taps = signal::firwin({.numtaps = 21, .cutoff = {0.3}, .width = {}});
  const double one = 1;
  for (const DType dtype : {DType::float32, DType::complex128}) {
    check_stream(signal::Filter(signal::SosfiltOptions{.sos = sos}), dtype, blocks,
                 [&](const Row& row, auto) { return plain_cascade(row, rows_of(sos)); });
    check_stream(signal::Filter({.b = b, .a = a}), dtype, blocks, [&](const Row& row, auto) {
      return plain_recursion(row, rows_of(b)[0], rows_of(a)[0]);
    });
    check_stream(signal::Filter({.b = taps, .a = View(&one, {1})}), dtype, blocks,
                 [&](const Row& row, auto) { return plain_recursion(row, rows_of(taps)[0], {1}); });
  }
}

TEST_P(Recursive, BothWaysLeaveARampAlone) {
  Rows ramp(2, Row(9000));
  for (Row& row : ramp) std::iota(row.begin(), row.end(), -100);
  const Array sos = signal::butter({.order = 4, .cutoff = {0.3}});
  const Array y = run(
      ramp, DType::float32,
      [&](const View& signal, const Execution& execution) {
        return signal::sosfiltfilt(signal, {.sos = sos, .padlen = 100}, execution);
      },
      true);
  EXPECT_LT(error_of(y, ramp), 1e-6);
}

INSTANTIATE_TEST_SUITE_P(Signal, Recursive, back_ends(), back_end_name);

}  // namespace
}  // namespace abreast::testing
