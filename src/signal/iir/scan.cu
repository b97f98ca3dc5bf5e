// A block holds a tile in shared memory, with a chunk for each thread, so a sample is read once and
// written once. Its first warp carries the states.
//
// Tiles hand their states on through a tree. Each posts what it leaves from rest, and the last of
// every 32 also posts their total, one level up. A tile's true state then takes one warp-wide scan
// for each level, of entries that are the same whichever blocks finish first.
#include "core/gpu/warp.hpp"
#include "core/pool.hpp"
#include "core/table.hpp"
#include "core/target.hpp"
#include "signal/iir/scan_steps.hpp"

namespace abreast {
namespace {

using signal::gpu_level_bits;
using signal::gpu_tile_bits;
using signal::Line;

/// The tree's entries. All bits set marks one that has not been posted.
template <class T>
struct Board {
  using Word = std::conditional_t<sizeof(T) == 4, unsigned, unsigned long long>;
  static constexpr Word absent = ~Word{0};
  static constexpr int max_levels = 7;

  volatile Word* words;
  Index entries;  ///< Of all lines and levels. Each value of a state has such a row.
  int levels;
  unsigned line_entries;
  unsigned level_starts[max_levels];

  ABREAST_INLINE Index place(unsigned line, int level, unsigned index) const {
    return Index{line} * line_entries + level_starts[level] + index;
  }

  template <class State>
  ABREAST_INLINE void post(Index at, const State& state) const {
    Word own[sizeof(State) / sizeof(Word)];
    memcpy(own, &state, sizeof state);
    ABREAST_UNROLL
    for (int i = 0; i < int{sizeof(State) / sizeof(Word)}; ++i) {
      // Still a NaN.
      words[i * entries + at] = own[i] == absent ? absent - 1 : own[i];
    }
  }

  template <class State>
  ABREAST_INLINE State await(Index at) const {
    Word seen[sizeof(State) / sizeof(Word)];
    for (bool missing = true; missing;) {
      missing = false;
      ABREAST_UNROLL
      for (int i = 0; i < int{sizeof(State) / sizeof(Word)}; ++i) {
        seen[i] = words[i * entries + at];
        missing |= seen[i] == absent;
      }
    }
    State state;
    memcpy(&state, seen, sizeof state);
    return state;
  }
};

template <class T, int Sections>
struct ScanTile {
  using State = Bundle<SectionState<T>, Sections>;
  static constexpr int threads = 1 << gpu_tile_bits;
  static constexpr int resident_blocks = Sections * sizeof(T) <= 16 ? 1024 / threads : 768 / threads;
  static constexpr int chunk = signal::gpu_chunk<T>;
  static constexpr int chunk_packets = chunk / Packet<T>::size;
  static constexpr int lane_bits = gpu_tile_bits - gpu_level_bits;
  static constexpr int lane_chunks = 1 << lane_bits;
  static constexpr std::integral_constant<int, Sections> sections{};

  /// Both are padded against bank conflicts.
  struct Shared {
    Packet<T> chunks[threads][chunk_packets + 1];
    T states[2 * Sections][lane_chunks][warp_size + warp_size / lane_chunks];

    ABREAST_INLINE T& sample(int thread, int at) { return reinterpret_cast<T*>(chunks[thread])[at]; }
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
  int table_step;  ///< 0 if all share one.
  int powers;
  unsigned lines;
  unsigned tiles;
  Board<T> board;

  ABREAST_INLINE void operator()(const Block& block) const {
    Shared& shared = *reinterpret_cast<Shared*>(block.shared());
    const int thread = block.thread();
    // Across lines first: then the tiles that one waits for have mostly finished.
    const unsigned line = turn_of(block) % lines;
    const unsigned tile = turn_of(block) / lines;
    const Index begin = Index{tile} * threads * chunk;
    const auto count = static_cast<int>(std::min<Index>(job.source.length - begin, threads * chunk));
    const ScanTable<T> table{tables + job.source.channel_of(line) * table_step, {Sections, chunk, powers}};

    move_warp_samples(
        thread, job.source.line<const T>(line), begin, count, shared,
        [](auto& own, const auto& global) { copy_to_shared(&own, &global); },
        [](T& beyond) { beyond = 0; });
    finish_copies();
    warp_barrier(block);
    shared.set_state(thread / lane_chunks, thread % lane_chunks, weigh(table, shared.chunks[thread]));
    block.barrier();
    if (thread < warp_size) carry(block, table, line, tile, shared);
    block.barrier();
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

  /// Calls `move(shared, global)` for the chunks of this thread's warp, in the order of memory.
  template <class Global>
  ABREAST_INLINE static void move_warp_samples(int thread, const Line<Global>& line, Index begin, int count,
                                               Shared& shared, const auto& move, const auto& pad) {
    const int lane = thread % warp_size;
    const int first_thread = thread - lane;
    Global* const first = &line[begin + first_thread * chunk];
    const int left = count - first_thread * chunk;
    if (left >= warp_size * chunk && line.step == 1 && is_packet_aligned(first)) {
      using Packets = std::conditional_t<std::is_const_v<Global>, const Packet<T>, Packet<T>>;
      ABREAST_UNROLL
      for (int turn = 0; turn < chunk_packets; ++turn) {
        move(shared.chunks[first_thread + turn * (warp_size / chunk_packets) + lane / chunk_packets][lane % chunk_packets],
             reinterpret_cast<Packets*>(first)[turn * warp_size + lane]);
      }
      return;
    }
    Global* global = first + lane * line.step;
    ABREAST_UNROLL
    for (int turn = 0; turn < chunk; ++turn, global += warp_size * line.step) {
      T& own = shared.sample(first_thread + turn * (warp_size / chunk) + lane / chunk, lane % chunk);
      turn * warp_size + lane < left ? move(own, *global) : pad(own);
    }
  }

  ABREAST_INLINE static State weigh(const ScanTable<T>& table, const Packet<T>* packets) {
    struct alignas(16) Weights {
      T values[Packet<T>::size][Sections][2];
    };
    State sum{};
    ABREAST_UNROLL
    for (int index = 0; index < chunk_packets; ++index) {
      const Packet<T> packet = packets[index];
      const Weights weights = reinterpret_cast<const Weights*>(table.weights())[index];
      ABREAST_UNROLL
      for (int i = 0; i < Packet<T>::size * Sections; ++i) {
        const T(&pair)[2] = weights.values[i / Sections][i % Sections];
        add_sample(sum[i % Sections], pair[0], pair[1], packet.values[i / Sections]);
      }
    }
    return sum;
  }

  ABREAST_INLINE static void filter(const ScanTable<T>& table, State state, Packet<T>* packets) {
    Bundle<signal::SectionForm<T>, Sections> forms;
    ABREAST_UNROLL
    for (int i = 0; i < Sections; ++i) forms[i] = table.forms()[i];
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

  ABREAST_INLINE void finish(const ScanTable<T>& table, unsigned line, const State& start, int count,
                             const T* samples) const {
    SectionState<double> before[Sections];
    ABREAST_UNROLL
    for (int i = 0; i < Sections; ++i) before[i] = {start[i].u, start[i].v};
    write_final_state(job.final, line, table, before, count, [&](int at) { return samples[at]; });
  }

  /// What `own` leaves if `before` comes 2^bits chunks earlier.
  ABREAST_INLINE static State joined(const ScanTable<T>& table, int bits, const State& before, State own) {
    add_carried(own.lanes, table.power(bits), before.lanes, sections);
    return own;
  }

  /// Joins the states of all lanes up to each, as far as `last_lane`. Each spans 2^bits chunks.
  ABREAST_INLINE static State scan_warp(const Block& block, const ScanTable<T>& table, int bits,
                                        State state, int last_lane = warp_size - 1) {
    ABREAST_NO_UNROLL
    for (int span = 1; span <= last_lane; span *= 2, ++bits) {
      const State before = from_lane(block, state, max(block.thread() - span, 0));
      if (block.thread() >= span) state = joined(table, bits, before, state);
    }
    return state;
  }

  /// Replaces what each chunk leaves from rest by the state before it.
  ABREAST_INLINE void carry(const Block& block, const ScanTable<T>& table, unsigned line,
                            unsigned tile, Shared& shared) const {
    const int lane = block.thread();
    State own = shared.state(lane, 0);
    ABREAST_NO_UNROLL
    for (int turn = 1; turn < lane_chunks; ++turn) own = joined(table, 0, own, shared.state(lane, turn));
    if (tile + 1 < tiles) post(block, table, line, tile, scan_warp(block, table, lane_bits, own));

    const State start = tile_start(block, table, line, tile);
    const State previous = from_lane(block, own, max(lane - 1, 0));
    State state = scan_warp(block, table, lane_bits, lane == 0 ? start : previous);
    ABREAST_NO_UNROLL
    for (int turn = 0; turn < lane_chunks; ++turn) {
      const State from_rest = shared.state(lane, turn);
      shared.set_state(lane, turn, state);
      state = joined(table, 0, state, from_rest);
    }
  }

  /// The last lane has the tile's `total`.
  ABREAST_INLINE void post(const Block& block, const ScanTable<T>& table, unsigned line,
                           unsigned index, State total) const {
    const int lane = block.thread();
    for (int level = 0;; ++level, index /= warp_size) {
      if (lane == warp_size - 1) board.post(board.place(line, level, index), total);
      if (index % warp_size != warp_size - 1) return;
      if (lane < warp_size - 1) {
        total = board.template await<State>(board.place(line, level, index - (warp_size - 1) + lane));
      }
      total = scan_warp(block, table, gpu_tile_bits + level * gpu_level_bits, total);
    }
  }

  ABREAST_INLINE State tile_start(const Block& block, const ScanTable<T>& table, unsigned line,
                                  unsigned tile) const {
    State state{};
    if (job.initial.exist()) {
      ABREAST_UNROLL
      for (int i = 0; i < Sections; ++i) {
        const auto [u, v] = initial_state(job.initial, line, i, table.exact()[i]);
        state[i] = {static_cast<T>(u), static_cast<T>(v)};
      }
    }
    const int lane = block.thread();
    for (int level = board.levels - 1; level >= 0; --level) {
      const unsigned index = tile >> level * gpu_level_bits;
      const auto earlier = static_cast<int>(index % warp_size);
      if (lane >= 1 && lane <= earlier) {
        state = board.template await<State>(board.place(line, level, index - earlier + lane - 1));
      }
      const int bits = gpu_tile_bits + level * gpu_level_bits;
      state = from_lane(block, scan_warp(block, table, bits, state, earlier), earlier);
    }
    return state;
  }
};

template <class T, int Sections = 1>
void run(const signal::ScanPlan<T>& plan, const Launch& launch) {
  const auto& [pass, job] = plan;
  if constexpr (Sections < signal::gpu_max_sections<T>) {
    if (pass.layout.sections > Sections) return run<T, Sections + 1>(plan, launch);
  }
  using Tile = ScanTile<T, Sections>;
  const Index tiles = ceil_div(job.source.length, Tile::threads * Tile::chunk);
  const Grid grid{tiles * job.source.count};
  check_grid(grid);
  Board<T> board{};
  board.levels = signal::gpu_levels<T>(job.source.length);
  for (int level = 0; level < board.levels; ++level) {
    board.level_starts[level] = board.line_entries;
    board.line_entries += (tiles - 1) >> level * gpu_level_bits;
  }
  board.entries = board.line_entries * job.source.count;
  const Index bytes = board.entries * Index{sizeof(typename Tile::State)};
  const Allocation memory(bytes, launch.device, launch.stream);
  board.words = memory.data<typename Board<T>::Word>();
  const Table<std::byte> tables(pass.tables, launch);
  if (bytes > 0) gpu::runtime(launch.device).fill(memory.data(), 0xFF, bytes, launch.stream);
  launch_blocks(launch, grid, sizeof(typename Tile::Shared),
                Tile{job, tables.data(), pass.filters > 1 ? pass.layout.size() : 0, pass.layout.powers,
                     static_cast<unsigned>(job.source.count), static_cast<unsigned>(tiles), board});
}

}  // namespace

template <>
void kernel<this_target>(const signal::ScanPlan<float>& plan, const Launch& launch) {
  run(plan, launch);
}

template <>
void kernel<this_target>(const signal::ScanPlan<double>& plan, const Launch& launch) {
  run(plan, launch);
}

}  // namespace abreast
