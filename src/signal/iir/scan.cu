// A block holds a tile in shared memory, with a chunk for each thread, so a sample is read once and
// written once. One warp carries the states within the tile, while another finds the state before
// it.
#include "core/gpu/warp.hpp"
#include "core/pool.hpp"
#include "core/table.hpp"
#include "core/target.hpp"
#include "signal/iir/scan_tree.hpp"

namespace abreast {
namespace {

using signal::gpu_level_bits;
using signal::gpu_tile_bits;
using signal::Line;

constexpr int lane_bits = gpu_tile_bits - gpu_level_bits;

/// What a block needs of a filter within its tile. Among a kernel's arguments, these take neither
/// loads nor registers.
template <class T, int Sections>
struct TileTable {
  using Matrix = typename ScanTree<T, Sections>::Matrix;

  explicit TileTable(const signal::ScanPass<T>& pass) {
    const auto read = [&](auto& part, int offset) {
      std::memcpy(&part, &pass.tables[offset], sizeof part);
    };
    read(forms, 0);
    read(weights, pass.layout.weights());
    read(chunk_power, pass.layout.power(0));
    read(lane_powers, pass.layout.power(lane_bits));
  }

  signal::SectionForm<T> forms[Sections];
  alignas(16) T weights[signal::gpu_chunk<T> * 2 * Sections];
  Matrix chunk_power;
  Matrix lane_powers[gpu_level_bits];
};

/// `IsCommon` if all lines share one filter.
template <class T, int Sections, bool IsCommon>
struct ScanTile {
  using Tree = ScanTree<T, Sections>;
  using State = typename Tree::State;
  using Matrix = typename Tree::Matrix;
  static constexpr int threads = 1 << gpu_tile_bits;
  static constexpr int resident_blocks = sizeof(State) <= (IsCommon ? 32 : 24)   ? 4
                                         : sizeof(State) <= (IsCommon ? 64 : 32) ? 3
                                                                                 : 2;
  static constexpr int chunk = signal::gpu_chunk<T>;
  static constexpr int chunk_packets = chunk / Packet<T>::size;
  static constexpr int lane_chunks = 1 << lane_bits;

  /// The arrays are padded against bank conflicts.
  struct Shared {
    Packet<T> chunks[threads][chunk_packets + 1];
    State start;
    T states[2 * Sections][lane_chunks][warp_size + warp_size / lane_chunks];

    ABREAST_INLINE T& sample(int thread, int at) {
      return reinterpret_cast<T*>(chunks[thread])[at];
    }
    ABREAST_INLINE State state(int lane, int turn) const {
      State result;
      ABREAST_UNROLL
      for (int i = 0; i < Sections; ++i) {
        result[i] = {states[2 * i][turn][lane], states[2 * i + 1][turn][lane]};
      }
      return result;
    }
    ABREAST_INLINE void set_state(int lane, int turn, const State& state) {
      ABREAST_UNROLL
      for (int i = 0; i < Sections; ++i) {
        states[2 * i][turn][lane] = state[i].u;
        states[2 * i + 1][turn][lane] = state[i].v;
      }
    }
  };

  signal::RecursionJob job;
  const std::byte* tables;
  int table_size;
  int powers;
  unsigned lines;
  unsigned tiles;
  int lead;  ///< How many samples ahead to prefetch.
  Tree tree;
  TileTable<T, Sections> common;

  /// The powers for the tree follow `Shared`. Others wait for these steps, so they must not miss a
  /// cache.
  ABREAST_PORTABLE static int level_packets(int levels) {
    return levels * gpu_level_bits * int{sizeof(Matrix)} / int{sizeof(Packet<T>)};
  }

  ABREAST_INLINE void operator()(const Block& block) const {
    Shared& shared = *reinterpret_cast<Shared*>(block.shared());
    const int thread = block.thread();
    // Across lines first: then the tiles that one waits for have mostly finished.
    const unsigned line = turn_of(block) % lines;
    const unsigned tile = turn_of(block) / lines;
    const Index begin = Index{tile} * threads * chunk;
    const auto count =
        static_cast<int>(std::min<Index>(job.source.length - begin, threads * chunk));
    const ScanTable<T> table{tables + (IsCommon ? 0 : job.source.channel_of(line) * table_size),
                             {Sections, chunk, powers}};

    move_warp_samples(
        thread, job.source.line<const T>(line), begin, count, shared,
        [](auto& own, const auto& global) { copy_to_shared(&own, &global); },
        [](T& beyond) { beyond = 0; });
    auto* const level_powers = reinterpret_cast<Packet<T>*>(&shared + 1);
    for (int i = thread; i < level_packets(tree.levels); i += threads) {
      copy_to_shared(level_powers + i,
                     reinterpret_cast<const Packet<T>*>(table.power(gpu_tile_bits)) + i);
    }
    finish_copies();
    warp_barrier(block);
    shared.set_state(thread / lane_chunks, thread % lane_chunks,
                     weigh(table, shared.chunks[thread]));
    block.barrier();
    fetch_ahead(thread, line, begin);
    carry(block, table, line, tile, shared);
    const State start = shared.state(thread / lane_chunks, thread % lane_chunks);
    if (job.final.exist() && tile + 1 == tiles && thread == (count - 1) / chunk) {
      finish(table, line, start, count - thread * chunk, &shared.sample(thread, 0));
    }
    filter(table, start, shared.chunks[thread]);
    warp_barrier(block);
    move_warp_samples(
        thread, job.target.line<T>(line), begin, count, shared,
        [](const auto& own, auto& global) { global = own; }, [](T& /*beyond*/) {});
  }

  /// Blocks that wait for each other fall into step, and would all leave the memory idle together.
  ABREAST_INLINE void fetch_ahead(int thread, unsigned line, Index begin) const {
    const Index first = begin + lead + thread * chunk;
    if (lead == 0 || first + chunk > job.source.length) return;
    prefetch(&job.source.line<const T>(line)[first]);
  }

  /// Calls `move(shared, global)` for the chunks of this thread's warp, in the order of memory.
  template <class Global>
  ABREAST_INLINE static void move_warp_samples(int thread, const Line<Global>& line, Index begin,
                                               int count, Shared& shared, const auto& move,
                                               const auto& pad) {
    const int lane = thread % warp_size;
    const int first_thread = thread - lane;
    Global* const first = &line[begin + first_thread * chunk];
    const int left = count - first_thread * chunk;
    if (left >= warp_size * chunk && line.step == 1 && is_packet_aligned(first)) {
      using Packets = std::conditional_t<std::is_const_v<Global>, const Packet<T>, Packet<T>>;
      ABREAST_UNROLL
      for (int turn = 0; turn < chunk_packets; ++turn) {
        move(shared.chunks[first_thread + turn * (warp_size / chunk_packets) + lane / chunk_packets]
                          [lane % chunk_packets],
             reinterpret_cast<Packets*>(first)[turn * warp_size + lane]);
      }
      return;
    }
    Global* global = first + lane * line.step;
    ABREAST_UNROLL
    for (int turn = 0; turn < chunk; ++turn, global += warp_size * line.step) {
      T& own =
          shared.sample(first_thread + turn * (warp_size / chunk) + lane / chunk, lane % chunk);
      turn* warp_size + lane < left ? move(own, *global) : pad(own);
    }
  }

  ABREAST_INLINE State weigh(const ScanTable<T>& table, const Packet<T>* packets) const {
    const auto* const weights =
        reinterpret_cast<const Packet<T>*>(IsCommon ? common.weights : table.weights());
    const auto weight = [&](int index) {
      return weights[index / Packet<T>::size].values[index % Packet<T>::size];
    };
    State sum{};
    ABREAST_UNROLL
    for (int index = 0; index < chunk_packets; ++index) {
      const Packet<T> packet = packets[index];
      ABREAST_UNROLL
      for (int i = 0; i < Packet<T>::size * Sections; ++i) {
        const int pair = 2 * (index * Packet<T>::size * Sections + i);
        add_sample(sum[i % Sections], weight(pair), weight(pair + 1), packet.values[i / Sections]);
      }
    }
    return sum;
  }

  ABREAST_INLINE void filter(const ScanTable<T>& table, State state, Packet<T>* packets) const {
    Bundle<signal::SectionForm<T>, Sections> forms;
    ABREAST_UNROLL
    for (int i = 0; i < Sections; ++i) forms[i] = IsCommon ? common.forms[i] : table.forms()[i];
    ABREAST_UNROLL
    for (int index = 0; index < chunk_packets; ++index) {
      Packet<T> packet = packets[index];
      ABREAST_UNROLL
      for (T& value : packet.values) {
        ABREAST_UNROLL
        for (int i = 0; i < Sections; ++i) value = section_step(forms[i], state[i], value);
      }
      packets[index] = packet;
    }
  }

  ABREAST_INLINE void finish(const ScanTable<T>& table, unsigned line, const State& start,
                             int count, const T* samples) const {
    SectionState<double> before[Sections];
    ABREAST_UNROLL
    for (int i = 0; i < Sections; ++i) before[i] = {start[i].u, start[i].v};
    write_final_state(job.final[line], table, before, count, [&](int at) { return samples[at]; });
  }

  /// Joins the states of all lanes up to each. Each spans a lane's chunks.
  ABREAST_INLINE State scan_lanes(const Block& block, const ScanTable<T>& table,
                                  State state) const {
    ABREAST_UNROLL
    for (int step = 0; step < gpu_level_bits; ++step) {
      state = Tree::scan_step(block,
                              IsCommon ? common.lane_powers[step] : table.power(lane_bits + step),
                              1 << step, state);
    }
    return state;
  }

  /// Replaces what each chunk leaves from rest by the state before it.
  ABREAST_INLINE void carry(const Block& block, const ScanTable<T>& table, unsigned line,
                            unsigned tile, Shared& shared) const {
    const int lane = block.thread() % warp_size;
    // Each warp has its own scheduler, so the blocks of a multiprocessor take turns.
    const auto role = static_cast<int>((block.thread() / warp_size + turn_of(block)) % lane_chunks);
    const signal::Coupling<T>* const power = IsCommon ? common.chunk_power : table.power(0);
    const auto* const tile_powers = reinterpret_cast<const Matrix*>(&shared + 1);
    State own{};
    if (role == 0) {
      own = shared.state(lane, 0);
      ABREAST_UNROLL
      for (int turn = 1; turn < lane_chunks; ++turn)
        own = Tree::joined(power, own, shared.state(lane, turn));
      if (tile + 1 < tiles)
        tree.post(block, tile_powers, line, tile, scan_lanes(block, table, own));
      own = from_lane(block, own, max(lane - 1, 0));
    } else if (role == 1) {
      const State start =
          tree.state_before(block, tile_powers, line, tile, line_start(table, line));
      if (lane == 0) shared.start = start;
    }
    block.barrier();
    if (role == 0) {
      State state = scan_lanes(block, table, lane == 0 ? shared.start : own);
      ABREAST_UNROLL
      for (int turn = 0; turn < lane_chunks; ++turn) {
        const State from_rest = shared.state(lane, turn);
        shared.set_state(lane, turn, state);
        state = Tree::joined(power, state, from_rest);
      }
    }
    block.barrier();
  }

  ABREAST_INLINE State line_start(const ScanTable<T>& table, unsigned line) const {
    State state{};
    if (!job.initial.exist()) return state;
    const signal::Delays delays = job.initial[line];
    ABREAST_UNROLL
    for (int i = 0; i < Sections; ++i) {
      const auto [u, v] = initial_state(delays, i, table.exact()[i]);
      state[i] = {static_cast<T>(u), static_cast<T>(v)};
    }
    return state;
  }
};

template <class T, bool IsCommon, int Sections = 1>
void run(const signal::ScanPlan<T>& plan, const Launch& launch) {
  const auto& [pass, job] = plan;
  if constexpr (Sections < signal::gpu_max_sections) {
    if (pass.layout.sections > Sections) return run<T, IsCommon, Sections + 1>(plan, launch);
  }
  using Tile = ScanTile<T, Sections, IsCommon>;
  const Index tiles = ceil_div(job.source.length, Tile::threads * Tile::chunk);
  const Grid grid{tiles * job.source.count};
  check_grid(grid);
  typename Tile::Tree tree(job.source.count, tiles, signal::gpu_levels<T>(job.source.length));
  const Allocation memory(tree.bytes(), launch.device, launch.stream);
  tree.words = memory.data<typename Tile::Tree::Word>();
  // On an H100, 128 and 256 measure alike, and 512 a tenth slower.
  constexpr Index lead_blocks = 192;
  const Table<std::byte> tables(pass.tables, launch);
  if (tiles > 1)
    gpu::runtime(launch.device)
        .fill(memory.data(), Tile::Tree::absent_byte, tree.bytes(), launch.stream);
  launch_blocks(
      launch, grid,
      sizeof(typename Tile::Shared) + Tile::level_packets(tree.levels) * sizeof(Packet<T>),
      Tile{job, tables.data(), pass.layout.size(), pass.layout.powers,
           static_cast<unsigned>(job.source.count), static_cast<unsigned>(tiles),
           static_cast<int>(lead_blocks / job.source.count) * Tile::threads * Tile::chunk, tree,
           TileTable<T, Sections>(pass)});
}

}  // namespace

template <>
void kernel<this_target>(const signal::ScanPlan<float>& plan, const Launch& launch) {
  plan.pass.filters == 1 ? run<float, true>(plan, launch) : run<float, false>(plan, launch);
}

template <>
void kernel<this_target>(const signal::ScanPlan<double>& plan, const Launch& launch) {
  plan.pass.filters == 1 ? run<double, true>(plan, launch) : run<double, false>(plan, launch);
}

}  // namespace abreast
