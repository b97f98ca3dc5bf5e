// The searches in one part of one scene: queued at once, and collected later.
#pragma once

#include <list>
#include <optional>
#include <span>

#include "abreast/core/array.hpp"
#include "core/staging.hpp"
#include "core/table.hpp"
#include "shape/octave.hpp"

namespace abreast::shape {

/// Large scenes are searched in parts, which bounds their memory and keeps offsets within 32 bits.
struct Part {
  Index scene;
  double full_scale;
  Box crop;                 ///< The pixels that it reads.
  std::vector<Box> pivots;  ///< For each octave.
};

/// `scene` is (H, W, C).
void add_parts(std::vector<Part>& parts, Index index, const View& scene,
               std::span<const Octave> octaves, const std::optional<Region>& region, Stream stream);

class Job {
 public:
  /// On a GPU, the work is the current piece of `staging`.
  Job(std::span<const Octave> octaves, const View& scene, const Part& part, Stream home_stream,
      const Launch& launch, Staging* staging);

  /// On a GPU, only once that piece is complete.
  Rivals collect();

 private:
  struct Search {
    const Octave& octave;
    ScanPlan scan;
    TrackPlan track;
    std::optional<Allocation> lists = {};
    Array first_results = {};  ///< A host copy of the start of the lists.
  };

  void run(Search& search, Index capacity);
  Array fetch(const Search& search, Index found) const;

  Launch launch_;
  Box crop_;
  std::optional<Pyramid> pyramids_[2];  ///< Plain and axial.
  std::list<Table<float>> points_;
  Table<std::uint8_t> responses_;
  std::list<Search> searches_;
};

}  // namespace abreast::shape
