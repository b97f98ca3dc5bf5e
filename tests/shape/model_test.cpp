#include <gtest/gtest.h>

#include "shape/scenes.hpp"

namespace abreast::testing {
namespace {

using namespace shape;

ErrorKind failure_of(const auto& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.kind();
  }
  ADD_FAILURE() << "no error";
  return ErrorKind::runtime;
}

TEST(Model, ComesBackWholeFromItsBytes) {
  const Outline part = bracket(50);
  const Model model(template_of(part, 64), {.scale_range = {0.9, 1.1}, .origin = Point{3, -2}});
  const Model loaded = Model::from_bytes(model.to_bytes());
  EXPECT_EQ(loaded.to_bytes(), model.to_bytes());
  const Array scene = Scene(99, 90).add(part, {50, 44, 66, 1.05}).image();
  EXPECT_EQ(model.find(scene).size(), 1);
  EXPECT_TRUE(loaded.find(scene) == model.find(scene));
}

TEST(Model, RefusesBytesThatAreChangedOrCutShort) {
  const std::vector<std::byte> whole = Model(template_of(bracket(20), 28)).to_bytes();
  Random random(5);
  for (int trial = 0; trial < 300; ++trial) {
    std::vector<std::byte> bytes = whole;
    const int at = between(random, 0, trial % 4 < 2 ? 200 : static_cast<int>(whole.size()) - 1);
    if (trial % 2 == 0) {
      bytes.resize(at);
    } else {
      bytes[at] ^= static_cast<std::byte>(between(random, 1, 255));
    }
    EXPECT_EQ(failure_of([&] { Model::from_bytes(bytes); }), ErrorKind::io);
  }
}

TEST(Model, StaysUnderItsSizeWithADenseTemplate) {
  Random random(1);
  const Array image = Scene(443, 443).add_clutter(60, random).add_noise(60, random).image();
  const Model model(image, {.scale_range = {0.2, 4}, .contrast = 1, .levels = 6});
  EXPECT_GT(model.edges().size(), 1000);
  EXPECT_LT(std::ssize(model.to_bytes()), max_model_bytes);
}

TEST(Model, SearchStopsWhenInterrupted) {
  Random random(2);
  const Model model(template_of(bracket(120), 140), {.scale_range = {0.7, 1.4}, .levels = 1});
  const Array scene = Scene(1500, 1500).add_noise(50, random).image();
  const Execution stopped{.device = Device::cpu(), .interrupted = [] { return true; }};
  EXPECT_EQ(failure_of([&] { model.find(scene, {}, stopped); }), ErrorKind::interrupted);
}

}  // namespace
}  // namespace abreast::testing
