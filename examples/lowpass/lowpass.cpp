// Removes a whistle from a tone, block by block and in place, as an audio callback would.
#include <cmath>
#include <iomanip>
#include <iostream>
#include <numbers>
#include <numeric>
#include <vector>

#include <abreast/signal.hpp>

int main() {
  constexpr int rate = 48000;
  constexpr int length = 480;
  const auto tone = [](double hertz, int sample) {
    return std::sin(2 * std::numbers::pi * hertz * sample / rate);
  };

  const abreast::Array sos = abreast::signal::butter({.order = 8, .cutoff = {1000}, .fs = rate});
  abreast::signal::Filter lowpass({.sos = sos});

  std::vector<float> samples(length);
  const abreast::MutableView block(samples.data(), {length});
  const auto power = [&] {
    return std::inner_product(samples.begin(), samples.end(), samples.begin(), 0.0) / length;
  };
  double before = 0;
  for (int start = 0; start < rate; start += length) {
    for (int i = 0; i < length; ++i) samples[i] = tone(200, start + i) + tone(9000, start + i);
    before = power();
    lowpass(block, {.out = block});
  }
  std::cout << std::fixed << std::setprecision(3) << "power before " << before << ", after "
            << power() << '\n';
}
