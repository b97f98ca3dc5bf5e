// A block reads a tile of lines and samples in the source's order, and writes it in the target's.
#include <bit>

#include "core/gpu/block.hpp"
#include "core/real_types.hpp"
#include "core/target.hpp"
#include "signal/transfer.hpp"
#include "signal/types.hpp"

namespace abreast {
namespace {

using signal::Lines;

constexpr int tile_bits = 11;
constexpr int most_line_bits = 8;

template <class T>
struct Transfer {
  static constexpr int threads = 256;
  static constexpr int most_lines = 1 << most_line_bits;

  struct Tile {
    Index source_offsets[most_lines];
    Index target_offsets[most_lines];
    double values[(1 << tile_bits) + most_lines];
  };

  signal::TransferPlan plan;
  int line_bits;
  unsigned tiles_across;
  bool source_is_woven;
  bool target_is_woven;

  ABREAST_INLINE void operator()(const Block& block) const {
    Tile& tile = *reinterpret_cast<Tile*>(block.shared());
    const int sample_bits = tile_bits - line_bits;
    const Index first_line = Index{block.x() % tiles_across} << line_bits;
    const Index begin = Index{block.x() / tiles_across} << sample_bits;
    const auto lines =
        static_cast<int>(std::min<Index>(plan.target.count - first_line, 1 << line_bits));
    const auto samples =
        static_cast<int>(std::min<Index>(plan.target.length - begin, 1 << sample_bits));
    if (const int line = block.thread(); line < lines) {
      tile.source_offsets[line] = plan.source.offset(first_line + line) + begin * plan.source.step;
      tile.target_offsets[line] = plan.target.offset(first_line + line) + begin * plan.target.step;
    }
    block.barrier();

    const auto for_each_value = [&](bool is_woven, const auto& visit) {
      ABREAST_UNROLL
      for (int turn = 0; turn < (1 << tile_bits) / threads; ++turn) {
        const int i = turn * threads + block.thread();
        const int line = is_woven ? i & ((1 << line_bits) - 1) : i >> sample_bits;
        const int sample = is_woven ? i >> line_bits : i & ((1 << sample_bits) - 1);
        visit(turn, line, sample, line < lines && sample < samples);
      }
    };
    const auto value_at = [&](int line, int sample) -> double& {
      return tile.values[(line << sample_bits) + line + sample];
    };
    with_real_type(plan.source.dtype, [&]<class Source>(Source) {
      // All loads come first, so that they are in flight together.
      Source loaded[(1 << tile_bits) / threads];
      for_each_value(source_is_woven, [&](int turn, int line, int sample, bool exists) {
        loaded[turn] =
            exists && plan.source.data != nullptr
                ? *reinterpret_cast<const Source*>(plan.source.data + tile.source_offsets[line] +
                                                   sample * plan.source.step)
                : Source{};
      });
      for_each_value(source_is_woven, [&](int turn, int line, int sample, bool /*exists*/) {
        value_at(line, sample) = static_cast<double>(loaded[turn]);
      });
    });
    block.barrier();
    for_each_value(target_is_woven, [&](int /*turn*/, int line, int sample, bool exists) {
      if (!exists) return;
      std::byte* place = plan.target.data + tile.target_offsets[line] + sample * plan.target.step;
      plan.put(*reinterpret_cast<T*>(place), value_at(line, sample));
    });
  }
};

bool is_woven(const Lines& lines) {
  return lines.count > 1 && std::abs(lines.offset(1)) < std::abs(lines.step);
}

int bits_to_hold(Index count) { return std::bit_width(static_cast<std::uint64_t>(count - 1)); }

}  // namespace

template <>
void kernel<this_target>(const signal::TransferPlan& plan, const Launch& launch) {
  const Lines& target = plan.target;
  constexpr int warp_bits = 5;
  const int line_bits =
      std::min(bits_to_hold(target.count),
               std::clamp(tile_bits - bits_to_hold(target.length), warp_bits, most_line_bits));
  const Index across = ceil_div(target.count, Index{1} << line_bits);
  const Index along = ceil_div(target.length, Index{1} << (tile_bits - line_bits));
  signal::with_float_type(target.dtype, [&]<class T>(T) {
    launch_blocks(launch, {across * along}, sizeof(typename Transfer<T>::Tile),
                  Transfer<T>{plan, line_bits, static_cast<unsigned>(across), is_woven(plan.source),
                              is_woven(target)});
  });
}

}  // namespace abreast
