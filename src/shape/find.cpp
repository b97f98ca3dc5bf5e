#include <algorithm>
#include <deque>

#include "abreast/shape.hpp"
#include "core/fail.hpp"
#include "core/placement.hpp"
#include "core/threads.hpp"
#include "shape/input.hpp"
#include "shape/job.hpp"
#include "shape/overlap.hpp"

namespace abreast::shape {
namespace {

void check_options(std::span<const Model> models, const FindOptions& options,
                   const Execution& execution) {
  if (models.empty()) fail(ErrorKind::value, "models is empty; at least one is needed");
  if (!(options.min_score > 0 && options.min_score <= 1)) {
    fail(ErrorKind::value, "min_score is {}; it must be above 0, and at most 1", options.min_score);
  }
  if (options.max_matches && *options.max_matches < 1) {
    fail(ErrorKind::value, "max_matches is {}; it must be at least 1, or left out for all",
         *options.max_matches);
  }
  if (!(options.max_overlap >= 0 && options.max_overlap <= 1)) {
    fail(ErrorKind::value, "max_overlap is {}; allowed are 0 to 1", options.max_overlap);
  }
  if (execution.out.size() != 0) fail(ErrorKind::value, "out is given; matches are not an array");
  if (!options.region) return;
  constexpr Index furthest = Index{1} << 48;
  const auto [x, y, width, height] = *options.region;
  if (std::min(width, height) < 1 || std::min(x, y) < -furthest ||
      std::max({x, y, width, height}) > furthest) {
    fail(ErrorKind::value,
         "region is ({}, {}, {}, {}); it must be (x, y, width, height), with sides of 1 to 2^48", x,
         y, width, height);
  }
}

bool is_in(const Region& region, const Match& match) {
  const auto within = [](double value, Index first, Index count) {
    const double offset = value + 0.5 - static_cast<double>(first);
    return offset >= 0 && offset < static_cast<double>(count);
  };
  return within(match.x, region.x, region.width) && within(match.y, region.y, region.height);
}

class Batch {
 public:
  Batch(std::span<const Model> models, std::span<const View> scenes, const FindOptions& options,
        Stream stream) {
    for (std::size_t index = 0; index < models.size(); ++index) {
      Octave::add_all(octaves_, models[index].trained(), static_cast<int>(index),
                      options.min_score);
    }
    for (const View& scene : scenes) {
      scenes_.push_back(with_channels_last("scene", scene, options.channel_axis));
      if (scene.device() != scenes[0].device()) {
        fail(ErrorKind::value, "scenes are on {} and {}; a batch must be on one device",
             scenes[0].device().str(), scene.device().str());
      }
      add_parts(parts_, std::ssize(scenes_) - 1, scenes_.back(), octaves_, options.region, stream);
    }
  }

  /// With the rates of an AVX2 thread and an H100.
  Cost cost() const {
    Cost cost;
    for (const Part& part : parts_) {
      const auto pixels = static_cast<double>((part.crop.right - part.crop.left) *
                                              (part.crop.bottom - part.crop.top));
      const View& scene = scenes_[part.scene];
      cost.bytes += pixels * static_cast<double>(scene.shape()[2] * size_of(scene.dtype()));
      cost.cpu_ns += pixels * 1.5;
      cost.gpu_ns += pixels * 0.005 + 50e3;
      for (const Octave& octave : octaves_) {
        const double responses = pixels * octave.responses_per_pixel();
        cost.cpu_ns += 2 * responses * ScanPlan::cpu_ns_per_response + 300e3;
        cost.gpu_ns += responses * 2e-4 + 80e3;
      }
    }
    return cost;
  }

  /// Everything that was found, for each scene.
  std::vector<Rivals> run(const Launch& launch, Stream home_stream) const {
    std::vector<Rivals> by_part(parts_.size());
    const Index count = std::ssize(parts_);
    // Threads scale best with scenes of their own, while those pyramids are small.
    constexpr double small_bytes = 4 << 20;
    const bool are_small = cost().bytes < small_bytes * static_cast<double>(count);
    if (launch.device.is_gpu()) {
      // Queueing a small scene's work takes a thread longer than the GPU takes to do it.
      constexpr Index most_feeders = 4;
      const Index feeders = std::clamp<Index>(are_small ? count / Staging::depth : 1, 1,
                                              std::min<Index>(most_feeders, threads()));
      run_tasks(feeders, static_cast<int>(feeders), [&](Index feeder) {
        feed_gpu(count * feeder / feeders, count * (feeder + 1) / feeders, launch, home_stream,
                 by_part);
      });
    } else {
      run_tasks(count, are_small && count >= threads() ? threads() : 1, [&](Index index) {
        const Part& part = parts_[index];
        by_part[index] =
            Job(octaves_, scenes_[part.scene], part, home_stream, launch, nullptr).collect();
      });
    }
    std::vector<Rivals> by_scene(scenes_.size());
    for (std::size_t index = 0; index < parts_.size(); ++index) {
      Rivals& rivals = by_scene[parts_[index].scene];
      rivals.insert(rivals.end(), by_part[index].begin(), by_part[index].end());
    }
    return by_scene;
  }

 private:
  /// Runs the parts [begin, end).
  void feed_gpu(Index begin, Index end, const Launch& launch, Stream home_stream,
                std::vector<Rivals>& found) const {
    if (begin == end) return;
    std::deque<Job> queued;
    Staging staging(launch.device, scenes_[0].device() == launch.device ? home_stream : Stream{});
    auto next = found.begin() + begin;
    for (const Part& part : std::span(parts_).subspan(begin, end - begin)) {
      launch.poll();
      const Stream stream = staging.next();
      if (std::ssize(queued) == Staging::depth) {
        *next++ = queued.front().collect();
        queued.pop_front();
      }
      queued.emplace_back(octaves_, scenes_[part.scene], part, home_stream,
                          Launch{launch.device, stream, launch.interruption}, &staging);
    }
    staging.finish();
    for (Job& job : queued) *next++ = job.collect();
  }

  std::vector<Octave> octaves_;
  std::vector<View> scenes_;
  std::vector<Part> parts_;
};

}  // namespace

std::vector<Matches> find_batch(std::span<const Model> models, std::span<const View> scenes,
                                const FindOptions& options, const Execution& execution) {
  return named("shape.find", [&] {
    check_options(models, options, execution);
    const Batch batch(models, scenes, options, execution.stream);
    const Device home = scenes.empty() ? Device::cpu() : scenes[0].device();
    const Device device = choose_device(execution.device, home, batch.cost());
    Interruption interruption(execution);
    std::vector<Rivals> found;
    run_or_fall_back(execution.device, home, device, [&](Device chosen) {
      found = batch.run({chosen, {}, &interruption}, execution.stream);
    });
    std::vector<Matches> matches(found.size());
    constexpr double ns_per_scene = 20e3;
    const int team = threads_for(ns_per_scene * static_cast<double>(found.size()));
    run_tasks(std::ssize(found), team, [&](Index scene) {
      std::erase_if(found[scene], [&](const Rival& rival) {
        return options.region && !is_in(*options.region, rival.match);
      });
      matches[scene] = best_apart(std::move(found[scene]), models, options);
    });
    return matches;
  });
}

Matches find(std::span<const Model> models, const View& scene, const FindOptions& options,
             const Execution& execution) {
  return std::move(find_batch(models, std::span(&scene, 1), options, execution)[0]);
}

Matches Model::find(const View& scene, const FindOptions& options,
                    const Execution& execution) const {
  return shape::find(std::span(this, 1), scene, options, execution);
}

}  // namespace abreast::shape
