// For kernels whose blocks each need room for a whole tile of any size: shared memory if
// `InShared`, or else a slab of global memory, with few blocks that take several tasks in turn.
#pragma once

#include <optional>

#include "core/pool.hpp"
#include "schedules/cuda/tile_grid.hpp"

namespace abreast::inline ABREAST_TARGET {

/// Block x takes tasks x, x + blocks, and so on.
template <bool InShared>
struct Workspaces {
  Index blocks;
  int fixed_bytes;
  Index bytes;
  std::byte* slabs;

  ABREAST_INLINE std::byte* of(const Block& block) const {
    return InShared ? block.shared() + fixed_bytes : slabs + block.x() * bytes;
  }
};

template <bool InShared>
class WorkspaceMemory {
 public:
  /// The kernel also has the first `fixed_bytes` of shared memory, a multiple of 16.
  WorkspaceMemory(int fixed_bytes, Index bytes, Index tasks, const Raster& source,
                  const Launch& launch)
      : launch_(launch), workspaces_{tasks, fixed_bytes, round_up(bytes, 16), nullptr} {
    if (InShared) return;

    const Index processors = gpu::runtime(launch.device).info().processors;
    workspaces_.blocks =
        std::clamp<Index>(scratch_budget(source) / bytes, 1, std::min(tasks, processors));
    workspaces_.slabs =
        slabs_.emplace(workspaces_.blocks * workspaces_.bytes, launch.device, launch.stream).data();
  }

  bool fits() const { return shared_bytes() <= gpu::runtime(launch_.device).shared_bytes(); }
  const Workspaces<InShared>& workspaces() const { return workspaces_; }

  template <class Kernel>
  void launch(const Kernel& kernel) const {
    launch_blocks(launch_, {workspaces_.blocks}, static_cast<int>(shared_bytes()), kernel);
  }

 private:
  Index shared_bytes() const {
    return workspaces_.fixed_bytes + (InShared ? workspaces_.bytes : 0);
  }

  const Launch& launch_;
  Workspaces<InShared> workspaces_;
  std::optional<Allocation> slabs_;
};

template <class T>
ABREAST_OUT_OF_LINE T read_beyond(const RasterJob& job, Index item, Index y, Index x, int channel) {
  return source_at<T>(job, item, y, x, channel);
}

/// One channel of the source, by offsets from a place in pixels.
template <class T>
class SourceReader {
 public:
  ABREAST_INLINE SourceReader(const RasterJob& job, const TilePlace& place, int channel)
      : job_(job),
        place_(place),
        channel_(channel),
        corner_(job.source.row(place.item, place.y.start) +
                job.source.offset(place.x.start, channel)) {}

  ABREAST_INLINE T operator()(int y, int x) const {
    if (both(place_.y.has(y), place_.x.has(x))) {
      return read_sample<T>(corner_ + y * job_.source.row_stride + x * job_.source.pixel_stride);
    }
    return read_beyond<T>(job_, place_.item, place_.y.start + y, place_.x.start + x, channel_);
  }

 private:
  const RasterJob& job_;
  TilePlace place_;
  int channel_;
  const std::byte* corner_;
};

}  // namespace abreast::inline ABREAST_TARGET
