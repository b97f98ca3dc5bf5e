#include "shape/job.hpp"

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"
#include "core/target.hpp"
#include "core/views.hpp"
#include "lanes/turn.hpp"
#include "shape/input.hpp"

namespace abreast::shape {
namespace {

constexpr Index longest_part = 8448;
/// The lists are the tally, and from here on what was found, the candidates and the survivors.
constexpr Index found_at = sizeof(Tally);
constexpr Index max_candidates = Index{1} << 25;

std::span<const std::uint8_t> response_table() {
  static const auto table = [] {
    std::array<std::uint8_t, Responses::rows * Responses::columns> responses{};
    responses.fill(Responses::unit);
    const auto turns = [](int index, int count) {
      const int middle = count / 2;
      return static_cast<float>(index - middle) / static_cast<float>(count);
    };
    for (int row = 0; row <= Responses::model_directions; ++row) {
      for (int code = 0; code < Responses::scene_directions; ++code) {
        const Turn between = Turn::of(turns(row, Responses::model_directions) -
                                      turns(code, Responses::scene_directions));
        responses[row * Responses::columns + code] += std::lround(Responses::unit * between.cos);
      }
    }
    return responses;
  }();
  return table;
}

View head_of(const Allocation& lists, Index found, Device device) {
  return {lists.data<std::uint8_t>(), {found_at + found * Index{sizeof(Found)}}, device};
}

}  // namespace

void add_parts(std::vector<Part>& parts, Index index, const View& scene,
               std::span<const Octave> octaves, const std::optional<Region>& region,
               Stream stream) {
  const Box whole{0, 0, scene.shape()[1], scene.shape()[0]};
  if (whole.is_empty()) return;
  std::vector<Box> pivots;
  Box all{INT64_MAX, INT64_MAX, INT64_MIN, INT64_MIN};
  Index reach = 0;
  Index pixel = 1;
  for (const Octave& octave : octaves) {
    const Box& box = pivots.emplace_back(octave.pivots(whole, region));
    if (box.is_empty()) continue;
    all = {std::min(all.left, box.left), std::min(all.top, box.top), std::max(all.right, box.right),
           std::max(all.bottom, box.bottom)};
    reach = std::max(reach, octave.reach());
    pixel = std::max(pixel, Index{1} << octave.top_level());
  }
  if (all.is_empty()) return;
  const double full_scale = full_scale_of(scene, stream);
  const auto evenly = [](Index extent) { return ceil_div(extent, ceil_div(extent, longest_part)); };
  const Index width = evenly(all.right - all.left);
  const Index height = evenly(all.bottom - all.top);
  for (Index top = all.top; top < all.bottom; top += height) {
    for (Index left = all.left; left < all.right; left += width) {
      // On the top level's grid, so that the crop's pyramid is a part of the whole scene's.
      const Box crop{(left - reach) & -pixel, (top - reach) & -pixel, left + width + reach,
                     top + height + reach};
      Part part{index, full_scale, intersection(crop, whole), pivots};
      for (Box& box : part.pivots) box = intersection(box, {left, top, left + width, top + height});
      if (!part.crop.is_empty()) parts.push_back(std::move(part));
    }
  }
}

Job::Job(std::span<const Octave> octaves, const View& scene, const Part& part, Stream home_stream,
         const Launch& launch, Staging* staging)
    : launch_(launch), crop_(part.crop), responses_(response_table(), launch) {
  const Array gray =
      gray_on_device(slice(slice(scene, 0, crop_.top, crop_.bottom), 1, crop_.left, crop_.right),
                     home_stream, launch, staging);
  int levels[2] = {};
  for (const Octave& octave : octaves) {
    int& depth = levels[octave.model().is_axial()];
    depth = std::max(depth, octave.top_level() + 1);
  }
  for (const bool is_axial : {false, true}) {
    if (levels[is_axial] > 0) pyramids_[is_axial].emplace(gray, levels[is_axial], is_axial, launch);
  }

  for (std::size_t index = 0; index < octaves.size(); ++index) {
    const Octave& octave = octaves[index];
    const Trained& model = octave.model();
    const float* points = points_.emplace_back(model.all_points, launch).data();
    const Pyramid& pyramid = *pyramids_[model.is_axial()];
    ScanPlan scan = octave.scan_plan(pyramid, points, part.full_scale, part.pivots[index], crop_);
    if (scan.area.width() <= 0 || scan.area.height() <= 0) continue;
    scan.responses = responses_.data();
    Search& search =
        searches_.emplace_back(octave, scan, octave.track_plan(pyramid, points, part.full_scale));
    // Even dense clutter seldom has more peaks than this.
    run(search, static_cast<Index>(std::clamp<double>(scan.poses() / 256, 4096, 1 << 21)));
    if (staging == nullptr) continue;
    const View head = head_of(*search.lists, Lists::early_results, launch.device);
    search.first_results = Array::empty(head.shape(), head.dtype());
    staging->download(head, search.first_results);
  }
}

void Job::run(Search& search, Index capacity) {
  const Index candidates_at = found_at + capacity * Index{sizeof(Found)};
  search.lists.emplace(candidates_at + 2 * capacity * Index{sizeof(Candidate)}, launch_.device,
                       launch_.stream);
  std::byte* memory = search.lists->data();
  auto* candidates = reinterpret_cast<Candidate*>(memory + candidates_at);
  search.scan.lists = search.track.lists = {.tally = reinterpret_cast<Tally*>(memory),
                                            .candidates = candidates,
                                            .survivors = candidates + capacity,
                                            .found = reinterpret_cast<Found*>(memory + found_at),
                                            .capacity = static_cast<unsigned>(capacity)};
  dispatch(search.scan, launch_);
  dispatch(search.track, launch_);
}

Array Job::fetch(const Search& search, Index found) const {
  return copy_to(head_of(*search.lists, found, launch_.device), Device::cpu(), launch_.stream);
}

Rivals Job::collect() {
  Rivals rivals;
  for (Search& search : searches_) {
    Array head = launch_.device.is_gpu() ? search.first_results : fetch(search, 0);
    const auto tally = [&] { return *static_cast<const Tally*>(head.data()); };
    if (tally().candidates > search.scan.lists.capacity) {
      if (tally().candidates > max_candidates) {
        fail(ErrorKind::value, "min_score leaves {} poses to follow; raise it, to leave at most {}",
             tally().candidates, max_candidates);
      }
      run(search, tally().candidates);
      head = fetch(search, 0);
    }
    const Index count = tally().found;
    if (head.size() < head_of(*search.lists, count, launch_.device).size()) {
      head = fetch(search, count);
    }
    const auto* found =
        reinterpret_cast<const Found*>(static_cast<const std::byte*>(head.data()) + found_at);
    for (Index i = 0; i < count; ++i) rivals.push_back(search.octave.rival_of(found[i], crop_));
  }
  return rivals;
}

}  // namespace abreast::shape
