// A block sorts a tile, then passes over its ranks in order while each thread counts the samples of
// four windows.
#include "core/target.hpp"
#include "image/median.hpp"
#include "image/sort_key.hpp"
#include "lanes/bits.hpp"
#include "schedules/cuda/block_sort.hpp"
#include "schedules/cuda/tiles.hpp"
#include "schedules/cuda/tuning.hpp"
#include "schedules/cuda/workspace.hpp"

namespace abreast {
namespace {

using Word = std::uint32_t;
constexpr int bits = word_bits<Word>;

/// A `Sample` holds a key in its high half, then y and x in a quarter each.
template <class Sample, int Side, bool InShared>
struct RankMedian {
  static constexpr int rows = 4;
  static constexpr int threads = Side * Side / rows;
  static constexpr int resident_blocks = 1024 / threads;
  static constexpr int quarter = 2 * sizeof(Sample);
  static constexpr int batch_words = 32;

  /// For a batch of ranks: a set for each column of results, then one for each row.
  struct alignas(16) Sets {
    Word of[batch_words][2 * Side + 4];
  };

  image::MedianByRanksPlan plan;
  TileGrid grid;
  Workspaces<InShared> workspaces;

  ABREAST_INLINE void operator()(const Block& block) const {
    const Raster& source = plan.job.source;
    const Reach& reach = plan.reach;
    const SpacedArray<Sample> samples{reinterpret_cast<Sample*>(workspaces.of(block))};
    for (Index task = block.x(); task < grid.tiles() * source.channels; task += workspaces.blocks) {
      const auto [tile, channel] = split_sample(task, source.channels);
      const TilePlace place = grid.place(tile);
      const int count = (min(place.x.ahead, Side) + reach.width() - 1) *
                        (min(place.y.ahead, Side) + reach.height() - 1);
      with_sample_type(plan.job.source,
                       [&]<class T>(T) { sort_tile<T>(block, place, channel, samples, count); });
      find_medians(block, place, channel, samples, count);
    }
  }

  /// Calls `visit(index, sample)` for this thread's share of the tile and its halo.
  template <class T>
  ABREAST_INLINE void read_tile(const Block& block, const TilePlace& place, int channel, int count,
                                const auto& visit) const {
    const int columns = min(place.x.ahead, Side) + plan.reach.width() - 1;
    const SourceReader<T> source(
        plan.job, {place.item, place.y - plan.reach.up, place.x - plan.reach.left}, channel);
    int y = block.thread() / columns;
    int x = block.thread() - y * columns;
    const int y_step = threads / columns;
    for (int index = block.thread(); index < count; index += threads) {
      const T value = source(y, x);
      const Sample key = static_cast<std::uint32_t>(load_sort_keys(&value));
      visit(index, (key << quarter | y) << quarter | x);
      x += threads - y_step * columns;
      y += y_step + (x >= columns ? 1 : 0);
      x -= x >= columns ? columns : 0;
    }
  }

  template <class T>
  ABREAST_INLINE void sort_tile(const Block& block, const TilePlace& place, int channel,
                                const SpacedArray<Sample>& samples, int count) const {
    const auto for_each = [&](const auto& visit) {
      read_tile<T>(block, place, channel, count, visit);
    };
    if constexpr (sizeof(T) == 1) {
      const auto key_of = [](Sample sample) { return static_cast<int>(sample >> 2 * quarter); };
      block_sort_by_byte<threads>(block, for_each, key_of, samples,
                                  reinterpret_cast<unsigned*>(block.shared()));
    } else {
      for_each([&](int index, Sample sample) { samples[index] = sample; });
      block_sort<threads>(block, samples, count);
    }
  }

  /// A sample's bit is switched on at the first window that holds it, and off after the last.
  ABREAST_INLINE void fill_sets(const Block& block, const SpacedArray<Sample>& samples, int first,
                                int count, Sets& sets) const {
    for (int i = block.thread(); i < int{sizeof(Sets)} / chunk_bytes; i += threads) {
      reinterpret_cast<Chunk*>(&sets)[i] = {};
    }
    block.barrier();
    for (int i = block.thread(); i < min(batch_words * bits, count - first); i += threads) {
      const Sample sample = samples[first + i];
      const auto switch_between = [&](Word* switches, Sample coordinate, int window) {
        const int after = static_cast<int>(coordinate & ((1 << quarter) - 1)) + 1;
        atomic_xor(switches + max(after - window, 0), 1U << i % bits);
        if (after < Side) atomic_xor(switches + after, 1U << i % bits);
      };
      switch_between(sets.of[i / bits], sample, plan.reach.width());
      switch_between(sets.of[i / bits] + Side, sample >> quarter, plan.reach.height());
    }
    block.barrier();
    if (block.thread() < 2 * batch_words) {
      auto* switches = reinterpret_cast<Chunk*>(sets.of[block.thread() % batch_words] +
                                                block.thread() / batch_words * Side);
      Word members = 0;
      ABREAST_UNROLL
      for (int i = 0; i < Side / 4; ++i) {
        Chunk four = switches[i];
        ABREAST_UNROLL
        for (Word& word : four.words) word = members ^= word;
        switches[i] = four;
      }
    }
    block.barrier();
  }

  ABREAST_INLINE void find_medians(const Block& block, const TilePlace& place, int channel,
                                   const SpacedArray<Sample>& samples, int count) const {
    const Raster& target = plan.job.targets[0];
    Sets& sets = *reinterpret_cast<Sets*>(block.shared());
    const int x = block.thread() % Side;
    const int top = block.thread() / Side * rows;
    // How many more of its samples each window must pass; negative once it has its median.
    Bundle<int, rows> to_pass;
    ABREAST_UNROLL
    for (int row = 0; row < rows; ++row) {
      const bool is_real = x < place.x.ahead && top + row < place.y.ahead;
      to_pass[row] = is_real ? image::median_rank(plan.reach) : -1;
    }
    const auto is_searching = [&] {
      return (to_pass[0] & to_pass[1] & to_pass[2] & to_pass[3]) >= 0;
    };

    for (int first = 0; block.any(is_searching()); first += batch_words * bits) {
      fill_sets(block, samples, first, count, sets);
      if (!is_searching()) continue;
      // For windows that end in this batch: the last count that was not negative, and how many
      // were.
      Bundle<unsigned, rows> in_last_word;
      Bundle<int, rows> words_after{};
      ABREAST_UNROLL
      for (int row = 0; row < rows; ++row) in_last_word[row] = to_pass[row];
      const int words = min(round_up(ceil_div(count - first, bits), 4), int{batch_words});
      ABREAST_NO_UNROLL
      for (int four = 0; four < words; four += 4) {
        ABREAST_UNROLL
        for (int word = four; word < four + 4; ++word) {
          const Word column_set = sets.of[word][x];
          const Chunk row_sets = *reinterpret_cast<const Chunk*>(sets.of[word] + Side + top);
          ABREAST_UNROLL
          for (int row = 0; row < rows; ++row) {
            to_pass[row] -= count_bits(column_set & row_sets.words[row]);
            in_last_word[row] = min<unsigned>(in_last_word[row], to_pass[row]);
            words_after[row] += static_cast<unsigned>(to_pass[row]) >> 31;
          }
        }
      }
      ABREAST_UNROLL
      for (int row = 0; row < rows; ++row) {
        const auto rank = static_cast<int>(in_last_word[row]);
        if (rank < 0 || to_pass[row] >= 0) continue;
        const int word = words - words_after[row];
        const int bit = find_set_bit(sets.of[word][x] & sets.of[word][Side + top + row], rank);
        write(samples[first + word * bits + bit],
              target.row(place.item, place.y.start + top + row) +
                  target.offset(place.x.start + x, channel));
      }
    }
  }

  ABREAST_INLINE void write(Sample sample, std::byte* address) const {
    with_sample_type(plan.job.source, [&]<class T>(T value) {
      store_sort_keys(static_cast<Ints>(sample >> 2 * quarter), &value);
      write_sample(address, value);
    });
  }

  /// False if it does not fit a `Sample` or shared memory.
  static bool run(const image::MedianByRanksPlan& plan, const Launch& launch) {
    const Raster& source = plan.job.source;
    const int rows_read = Side + plan.reach.height() - 1;
    const int columns_read = Side + plan.reach.width() - 1;
    const TileGrid grid(source, source.width, Side, Side);
    const WorkspaceMemory<InShared> memory(sizeof(Sets),
                                           SpacedArray<Sample>::bytes_for(rows_read * columns_read),
                                           grid.tiles() * source.channels, source, launch);
    const bool fits = size_of(source.dtype) <= int{sizeof(Sample)} / 2 &&
                      std::max(rows_read, columns_read) < 1 << quarter && memory.fits();
    if (fits) memory.launch(RankMedian{plan, grid, memory.workspaces()});
    return fits;
  }
};

template <int Side>
bool run_in_shared(const image::MedianByRanksPlan& plan, const Launch& launch) {
  return RankMedian<std::uint32_t, Side, true>::run(plan, launch) ||
         RankMedian<std::uint64_t, Side, true>::run(plan, launch);
}

}  // namespace

template <>
void kernel<this_target>(const image::MedianByRanksPlan& plan, const Launch& launch) {
  const bool is_small =
      plan.reach.height() + plan.reach.width() <= 2 * tuning::small_median_tile_size;
  if (is_small ? run_in_shared<32>(plan, launch) : run_in_shared<64>(plan, launch)) return;
  RankMedian<std::uint64_t, 64, false>::run(plan, launch);
}

}  // namespace abreast
