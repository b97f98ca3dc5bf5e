// A thread makes a row of neighbouring results. It slides a window of samples along them in
// registers, so that each value that it loads serves the whole row.
#include "core/target.hpp"
#include "signal/fir/band_sums.hpp"
#include "signal/fir/gpu_band.hpp"
#include "signal/types.hpp"

namespace abreast {
namespace {

template <class T>
struct SlidingTile : BandArguments<T> {
  using BandArguments<T>::job, BandArguments<T>::layout, BandArguments<T>::lines;
  static constexpr int threads = 128;
  static constexpr int resident_blocks = 8;
  static constexpr int packet_size = Packet<T>::size;
  static constexpr int row_packets = 4;
  static constexpr int row_size = row_packets * packet_size;
  static constexpr int tile_size = threads * row_size;
  using Row = Bundle<Packet<T>, row_packets>;

  int tap_rows;  ///< With room for the zeros that align the samples.

  /// Rows of samples are a packet apart, against bank conflicts.
  ABREAST_PORTABLE static int padded(int packet) { return packet + packet / row_packets; }
  ABREAST_INLINE static T* value_in(Packet<T>* packets, int index) {
    return reinterpret_cast<T*>(packets) + index + index / row_size * packet_size;
  }
  int shared_packets() const {
    return tap_rows * row_packets + padded((threads + tap_rows) * row_packets);
  }

  ABREAST_INLINE void operator()(const Block& block) const {
    auto* const shared_taps = reinterpret_cast<Packet<T>*>(block.shared());
    Packet<T>* const samples = shared_taps + tap_rows * row_packets;
    const int thread = block.thread();
    const unsigned line = block.x() % lines;
    const Index first = Index{block.x() / lines} * tile_size;
    const T* const own_taps = this->taps_of(line);

    const int zeros = read(thread, line, layout.first_sample(job.first_result + first), samples);
    for (int i = thread; i < tap_rows * row_size; i += threads) {
      reinterpret_cast<T*>(shared_taps)[i] =
          i >= zeros && i < zeros + layout.rows ? own_taps[i - zeros] : 0;
    }
    finish_copies();
    block.barrier();
    const Row sums = multiply(shared_taps, ceil_div(zeros + layout.rows, packet_size),
                              samples + padded(thread * row_packets));
    block.barrier();

    bool has_nan = false;
    ABREAST_UNROLL
    for (int i = 0; i < row_packets; ++i) {
      Packet<T> packet = sums[i];
      ABREAST_UNROLL
      for (T& value : packet.values) {
        has_nan |= is_nan(value);
        value += 0;
      }
      samples[padded(thread * row_packets) + i] = packet;
    }
    for (int i = thread * row_size; has_nan && i < (thread + 1) * row_size; ++i) {
      if (!is_nan(*value_in(samples, i))) continue;
      *value_in(samples, i) = GroupSums<T, 1, 1>::exact(
          job, this->ratio, layout, this->groups, own_taps, line, job.first_result + first + i, 0);
    }
    block.barrier();
    write(thread, job.target.template line<T>(line), first, samples);
  }

  /// Returns how many samples before `first` it takes too.
  ABREAST_INLINE int read(int thread, unsigned line, Index first, Packet<T>* samples) const {
    const ExtendedLine<T> source(job, line);
    const int count = (threads + tap_rows) * row_size;
    const auto early = static_cast<int>(reinterpret_cast<std::uintptr_t>(source.address(first)) /
                                        sizeof(T) % packet_size);
    if (source.line.step != 1 || !source.holds(first - early, count)) {
      fetch_samples(source, first, count, thread, threads,
                    [&](int i) { return value_in(samples, i); });
      return 0;
    }
    const auto* const global = reinterpret_cast<const Packet<T>*>(source.address(first - early));
    for (int i = thread; i < count / packet_size; i += threads)
      copy_to_shared(samples + padded(i), global + i);
    return early;
  }

  ABREAST_INLINE void write(int thread, const signal::Line<T>& target, Index first,
                            Packet<T>* results) const {
    const auto count = static_cast<int>(std::min<Index>(job.target.length - first, tile_size));
    if (count < tile_size || target.step != 1 || !is_packet_aligned(&target[first])) {
      for (int i = thread; i < count; i += threads) target[first + i] = *value_in(results, i);
      return;
    }
    ABREAST_UNROLL
    for (int turn = 0; turn < row_packets; ++turn) {
      reinterpret_cast<Packet<T>*>(&target[first])[turn * threads + thread] =
          results[padded(turn * threads) + padded(thread)];
    }
  }

  ABREAST_INLINE static Row multiply(const Packet<T>* next_taps, int tap_packets,
                                     const Packet<T>* next_samples) {
    Row sums{};
    // Two rows, as a ring: each packet of taps frees one packet of it.
    Bundle<Packet<T>, 2 * row_packets> window;
    ABREAST_UNROLL
    for (int i = 0; i < row_packets; ++i) window[i] = next_samples[i];
    for (;; next_taps += 2 * row_packets, next_samples += padded(2 * row_packets),
            tap_packets -= 2 * row_packets) {
      ABREAST_UNROLL
      for (int turn = 0; turn < 2 * row_packets; ++turn) {
        if (turn >= tap_packets) return sums;
        window[(turn + row_packets) % (2 * row_packets)] = next_samples[padded(turn + row_packets)];
        const Packet<T> own = next_taps[turn];
        ABREAST_UNROLL
        for (int i = 0; i < packet_size * row_size; ++i) {
          const int result = i % row_size;
          const int sample = (turn * packet_size + i / row_size + result) % (2 * row_size);
          T& sum = sums[result / packet_size].values[result % packet_size];
          sum = fma(own.values[i / row_size],
                    window[sample / packet_size].values[sample % packet_size], sum);
        }
      }
    }
  }
};

}  // namespace

template <>
void kernel<this_target>(const signal::SlidingPlan& plan, const Launch& launch) {
  signal::with_float_type(plan.job.target.dtype, [&]<class T>(T) {
    using Tile = SlidingTile<T>;
    const BandOnGpu<T> band(plan, 1, 1, launch);
    const signal::Lines& target = plan.job.target;
    const Tile tile{band.arguments,
                    ceil_div(band.arguments.layout.rows + Tile::packet_size - 1, Tile::row_size)};
    launch_blocks(launch, {ceil_div(target.length, Tile::tile_size) * target.count},
                  tile.shared_packets() * static_cast<int>(sizeof(Packet<T>)), tile);
  });
}

}  // namespace abreast
