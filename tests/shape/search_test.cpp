// Searches on every back end: each finds the parts, with the same bits as the default CPU path.
#include <gtest/gtest.h>

#include "shape/scenes.hpp"
#include "support/back_ends.hpp"

namespace abreast::testing {
namespace {

using namespace shape;

class Search : public OnEveryBackEnd {
 protected:
  /// What `search(execution)` gives on this back end, checked against the best CPU path.
  auto agreed(const auto& search) const {
    auto here = search(Execution{.device = device()});
    set_instruction_set(instruction_sets().front());
    set_threads(1);
    EXPECT_TRUE(here == search(Execution{.device = Device::cpu()}));
    set_threads(0);
    if (!device().is_gpu()) set_instruction_set(GetParam());
    return here;
  }

  Matches find_in(const Model& model, const View& scene, const FindOptions& options = {}) const {
    return agreed(
        [&](const Execution& execution) { return model.find(scene, options, execution); });
  }

  Random random{3};
  const Outline part = bracket(44);
  const Array part_template = template_of(part, 60);
};

TEST_P(Search, SmokeFindsPartsInClutter) {
  const Instance first{50.3, 47.8, 31};
  const Instance cut{139.6, 88.1, -170};
  const Array scene = Scene(157, 111)
                          .add_clutter(12, random)
                          .add(part, first)
                          .add(part, cut)
                          .add_noise(2, random)
                          .image();
  const Matches matches = find_in(Model(part_template), scene, {.min_score = 0.6});
  EXPECT_TRUE(has(matches, first));
  EXPECT_TRUE(has(matches, cut, 0.2));
}

TEST_P(Search, TrainsTheSameModelEverywhere) {
  const Model model(copy_to(part_template, device()));
  set_instruction_set(instruction_sets().front());
  EXPECT_EQ(model.to_bytes(), Model(part_template).to_bytes());
}

TEST_P(Search, TakesEveryTypeAndLayout) {
  const Instance at{41.25, 38.5, 100};
  Scene scene(83, 79);
  scene.add(part, at).add_noise(1, random);
  const Model model(part_template, {.angle_range = {80, 130}});
  for (const DType dtype : {DType::uint8, DType::uint16, DType::float32}) {
    for (const int channels : {1, 2, 3, 4}) {
      const Array image = scene.image(dtype, channels);
      const Scattered scattered(image.shape(), dtype, channels % 2 == 1 ? device() : Device::cpu(),
                                random);
      copy(image, scattered.view());
      const Matches matches = find_in(model, scattered.view());
      EXPECT_TRUE(has(matches, at)) << name(dtype) << " with " << channels;
      EXPECT_TRUE(matches == model.find(image, {}, {.device = Device::cpu()}));
    }
  }
}

TEST_P(Search, FollowsEachPolarity) {
  const Instance bright{40, 40, 10};
  const Instance dark{110, 42, -20};
  const Array scene =
      Scene(150, 84).add(part, bright).add(part, dark, 5).add_noise(1, random).image();
  for (const Polarity polarity : {Polarity::same, Polarity::either, Polarity::any}) {
    const Model model(part_template, {.angle_range = {-30, 30}, .polarity = polarity});
    const Matches matches = find_in(model, scene, {.min_score = 0.9});
    EXPECT_TRUE(has(matches, bright));
    EXPECT_EQ(has(matches, dark), polarity != Polarity::same);
  }
}

TEST_P(Search, CrossesOctavesOfScale) {
  const Instance small{30, 30, 5, 0.55};
  const Instance plain{40, 95, -8, 1.1};
  const Instance large{135, 68, 12, 1.9};
  const Array scene = Scene(200, 140).add(part, small).add(part, plain).add(part, large).image();
  const Model model(part_template, {.angle_range = {-15, 15}, .scale_range = {0.5, 2}});
  const Matches matches = find_in(model, scene, {.min_score = 0.9});
  EXPECT_EQ(matches.size(), 3);
  for (const Instance& at : {small, plain, large}) EXPECT_TRUE(has(matches, at, 0.25)) << at.scale;
}

TEST_P(Search, TurnsARoundPartToItsNotch) {
  const Outline ring = notched_ring(70);
  const Instance at{48.4, 46.7, -123};
  const Matches matches = find_in(Model(template_of(ring, 86)),
                                  Scene(97, 95).add(ring, at).add_noise(1, random).image());
  EXPECT_EQ(matches.size(), 1);
  EXPECT_TRUE(has(matches, at));
}

TEST_P(Search, CentresAVariantOfThePart) {
  const auto plate = [](double grown) {
    return [=](double x, double y) { return box(x, y, 24 + grown, 15 - grown); };
  };
  const Instance at{45.5, 40.25, 20};
  const Model model(template_of(plate(0), 64), {.angle_range = {0, 40}});
  EXPECT_TRUE(has(find_in(model, Scene(90, 80).add(plate(0.9), at).image()), at, 0.3));
}

TEST_P(Search, ScansEveryPoseWithOneLevel) {
  const Instance at{40.6, 36.2, 177};
  const Model model(part_template, {.angle_range = {170, -170}, .levels = 1});
  EXPECT_TRUE(has(find_in(model, Scene(280, 75).add_clutter(9, random).add(part, at).image()), at));
}

TEST_P(Search, KeepsEveryMatchOfACrowdedScene) {
  // More candidates than the lists first hold, and more matches than first come back from a GPU.
  const int across = device().kind() == DeviceKind::emulated ? 24 : 70;
  constexpr int pitch = 14;
  const Outline dot = [](double x, double y) { return box(x, y, 3, 3); };
  const Outline dots = [&](double x, double y) {
    return dot(std::remainder(x, pitch), std::remainder(y, pitch));
  };
  const Model model(template_of(dot, pitch + 1), {.angle_range = {0, 0}});
  const Array scene = Scene(across * pitch, across * pitch).add(dots, {7, 7}).image();
  EXPECT_EQ(find_in(model, scene, {.min_score = 0.9}).size(), across * across);
}

TEST_P(Search, FindsTheSameInARegionAndAcrossPartsOfALongScene) {
  const Model model(part_template, {.angle_range = {0, 0}});
  Scene scene(8600, 64);
  for (const double x : {4240.2, 4300.4, 8570.0}) scene.add(part, {x, 31.5});
  const Array image = scene.add_noise(1, random).image();
  const Matches all = find_in(model, image);
  ASSERT_EQ(all.size(), 3);
  for (const Match& match : all) {
    const Region around{std::lround(match.x) - 3, 20, 7, 20};
    EXPECT_TRUE(find_in(model, image, {.region = around}) == Matches{match});
  }
}

TEST_P(Search, BatchesAndSeveralModelsEqualSingleSearches) {
  const Outline ring = notched_ring(40);
  const std::vector models = {
      Model(part_template, {.angle_range = {-10, 10}}),
      Model(template_of(ring, 52), {.angle_range = {-10, 10}, .polarity = Polarity::any})};
  constexpr int full = 9;
  std::vector<Array> images;
  images.reserve(full + 2);
  for (int index = 0; index < full; ++index) {
    images.push_back(
        Scene(120 + index, 64).add(part, {30.0 + index / 4.0, 32}).add(ring, {90, 31}).image());
  }
  images.push_back(Scene(0, 5).image());
  images.push_back(Scene(1, 1).image());
  const std::vector<View> scenes(images.begin(), images.end());
  const auto found = agreed([&](const Execution& execution) {
    return find_batch(models, scenes, {.min_score = 0.9}, execution);
  });
  for (std::size_t index = 0; index < scenes.size(); ++index) {
    ASSERT_EQ(found[index].size(), index < full ? 2 : 0);
    for (Match match : found[index]) {
      const Model& model = models[std::exchange(match.model, 0)];
      EXPECT_TRUE(model.find(scenes[index], {.min_score = 0.9}, {.device = "cpu"}) ==
                  Matches{match});
    }
  }
}

TEST_P(Search, PassesOverValuesThatAreNotFinite) {
  const Instance at{40, 40, 7};
  const Array scene = Scene(80, 80).add(part, at).image(DType::float32);
  for (const float bad : {NAN, NAN, NAN, NAN, INFINITY, -INFINITY, 3e38F, 1e19F, 1e-40F}) {
    static_cast<float*>(scene.data())[between(random, 0, 80 * 80 - 1)] = bad;
  }
  const Model model(template_of(part, 60, DType::float32), {.angle_range = {-20, 20}});
  EXPECT_TRUE(has(find_in(model, scene, {.min_score = 0.6}), at, 0.2));
}

TEST_P(Search, AllocatesNothingInASteadyLoop) {
  const Model model(part_template, {.angle_range = {0, 10}});
  const Array scene = Scene(70, 70).add(part, {35, 35, 5}).image();
  set_threads(1);
  const auto allocations = [&] {
    model.find(scene, {}, {.device = device()});
    return memory_use(device()).allocations + memory_use(Device::cpu()).allocations;
  };
  allocations();
  const auto before = allocations();
  EXPECT_EQ(allocations(), before);
}

INSTANTIATE_TEST_SUITE_P(, Search, back_ends(), back_end_name);

}  // namespace
}  // namespace abreast::testing
