// Moves host arrays through a GPU piece by piece, so that copies in both directions overlap work.
#pragma once

#include <array>
#include <list>
#include <vector>

#include "abreast/core/array.hpp"
#include "core/gpu/runtime.hpp"
#include "core/pool.hpp"

namespace abreast {

class Staging {
 public:
  /// Pieces in flight: one each is being packed, sent, computed and fetched.
  static constexpr int depth = 4;

  /// The size of a piece of an array of `total_bytes`: several to overlap, each worth a launch.
  static Index piece_bytes(Index total_bytes);

  /// First waits for the work queued on `after`.
  Staging(Device gpu, Stream after);
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging();

  /// Completes the oldest piece, and starts one whose work belongs on the returned stream.
  Stream next();
  /// Queues a copy to a contiguous GPU view, as part of the current piece.
  void upload(const View& host, const MutableView& gpu);
  /// Queues a copy from a contiguous GPU view. `host` is complete after `finish`.
  void download(const View& gpu, const MutableView& host);
  void finish();

 private:
  struct Delivery {
    View pinned;
    MutableView host;
  };
  struct Piece {
    Stream stream;
    bool is_busy = false;
    std::list<Allocation> pinned;
    std::vector<Delivery> deliveries;
  };

  MutableView pinned_like(const View& view);
  bool is_direct(const View& host) const;
  void finish(Piece& piece);

  gpu::Runtime& runtime_;
  std::array<Piece, depth> pieces_;
  int current_ = depth - 1;
};

}  // namespace abreast
