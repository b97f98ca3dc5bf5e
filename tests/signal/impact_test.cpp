#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "abreast/signal/impact.hpp"
#include "support/back_ends.hpp"

namespace abreast::signal {
namespace {

class Impacts : public testing::OnEveryBackEnd {};

TEST_P(Impacts, SmokeEveryLaneRingsAtItsOwnFrequency) {
  Material::Coefficients parts;
  for (int i = 0; i < max_modes; ++i)
    parts.modes.push_back({100.0 + 300 * i, 50.0 + i, 0.01, 1.0 * i});
  const Array sound = Material(parts).render({.variation = 0});
  ASSERT_GT(sound.size(), 1000);
  for (int n = 0; n < 1000; ++n) {
    const double t = n / 48000.0;
    double expected = 0;
    for (const auto& [frequency, decay, amplitude, phase] : parts.modes) {
      expected +=
          amplitude * std::exp(-decay * t) * std::sin(2 * std::numbers::pi * frequency * t + phase);
    }
    ASSERT_NEAR(static_cast<const float*>(sound.data())[n], expected, 1e-5) << n;
  }
}

TEST_P(Impacts, ASteadyLoopAllocatesNothing) {
  const Material wood = Material::preset("wood");
  Mixer mixer({.voices = 40});
  const Array block = Array::empty({256}, DType::float32);
  const auto allocations_after_playing = [&] {
    for (std::uint64_t seed = 0; seed < 50; ++seed) {
      mixer.strike(wood, {.size = 2, .seed = seed});
      mixer.render(256, {.out = block});
    }
    return memory_use(Device::cpu()).allocations;
  };
  const auto before = allocations_after_playing();
  EXPECT_EQ(allocations_after_playing(), before);
  EXPECT_EQ(mixer.active(), 40);
}

INSTANTIATE_TEST_SUITE_P(, Impacts, ::testing::Values("baseline", "avx2", "avx512"),
                         testing::back_end_name);

TEST(Mixer, RefusesADamagedState) {
  Mixer mixer;
  mixer.strike(Material::preset("glass"));
  std::vector<std::byte> bytes = mixer.to_bytes();
  EXPECT_EQ(Mixer::from_bytes(bytes).active(), 1);
  bytes.pop_back();
  EXPECT_THROW(Mixer::from_bytes(bytes), Error);
  EXPECT_THROW(Mixer::from_bytes({}), Error);
}

}  // namespace
}  // namespace abreast::signal
