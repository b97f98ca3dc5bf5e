// Convolution through the spectra of overlapping blocks.
//
// Transforms start at node 2 of the tree in lanes/fft.hpp, so they work modulo z^n - i. There a
// real block of 2n samples is the n items x[k] + i x[n + k], and its spectrum needs no untangling.
// Passes take four stages each, counted from the last, and every device uses the same roots for
// them.
#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <vector>

#include "core/launch.hpp"
#include "signal/lines.hpp"

namespace abreast::signal {

constexpr int least_fft_bits = 12;
constexpr int most_fft_bits = 30;
constexpr int pass_stages = 4;
constexpr int pass_radix = 1 << pass_stages;
constexpr int root_node = 2;

/// The stages of the first pass.
ABREAST_PORTABLE constexpr int first_stages(int bits) { return (bits - 1) % pass_stages + 1; }

/// A node's roots are products of those of its low and its high bits.
constexpr int low_node_bits = 10;
constexpr int low_nodes = 1 << low_node_bits;

/// A pass needs a root for its first stage, and half of those of each later one.
ABREAST_PORTABLE constexpr int root_slot(int stage, int child) {
  return (1 << stage) / 2 + child / 2;
}

/// By slot, and then node and part if `is_paired`, or else part and node. After these, for the high
/// bits: by node, stage and part.
template <class T>
std::shared_ptr<const std::vector<T>> pass_roots(int bits, bool is_paired);
constexpr int high_roots_start = pass_radix * low_nodes;

/// How a convolution is cut. It depends on the sizes alone, so every device gives the same bits.
struct FftBlocks {
  /// For `count` results from `first` of the full convolution.
  static FftBlocks choose(Index signal_length, Index kernel_length, Index first, Index count,
                          bool is_complex);

  int bits;
  Index start;  ///< The first block's first sample.
  Index advance;
  Index count;
  double cpu_ns;
};

/// The real or the imaginary parts of a block's items: those in [begin, end) exist.
template <class T>
struct BlockPart {
  Line<T> line;
  int begin;
  int end;
};

template <class T>
using BlockParts = std::array<BlockPart<T>, 2>;

/// Lines cut into blocks. A unit is one block of one line, or of one complex channel.
struct FftOperand {
  template <class T>
  ABREAST_PORTABLE BlockParts<T> parts(Index unit) const {
    const Index block = width == 1 ? unit : unit / width;
    const Index member = unit - block * width;
    const Index size = Index{1} << bits;
    const Index begin = overlaps ? 0 : block * advance;
    const Index end = overlaps ? lines.length : std::min(begin + advance, lines.length);
    const Line<T> line = lines.line<T>(is_complex ? 2 * member : member);
    const auto part = [&](Index first, int offset) -> BlockPart<T> {
      return {{line.first + first * line.step + offset, line.step},
              static_cast<int>(std::clamp<Index>(begin - first, 0, size)),
              static_cast<int>(std::clamp<Index>(end - first, 0, size))};
    };
    const Index first = start + block * advance;
    return {part(first, 0), part(is_complex ? first : first + size, is_complex ? 1 : 0)};
  }

  Lines lines;
  int bits;
  bool is_complex;
  Index width;  ///< Units for each block.
  Index start = 0;
  Index advance = 0;
  bool overlaps = true;
  /// Set if a value is not finite. It is then taken as 0.
  unsigned* damage = nullptr;
};

/// All lines have one type and their samples close together.
struct FftPlan {
  FftOperand signal;
  FftOperand kernel;  ///< One unit, or one for each channel.
  FftOperand target;
  Index units;

  ABREAST_PORTABLE Index kernel_unit(Index unit) const {
    const Index member = unit % signal.width;
    return kernel.width == 1 ? 0 : signal.is_complex ? member : signal.lines.channel_of(member);
  }
};

/// Makes NaN of every result that a value of `source` reaches which is not finite.
struct DamagePlan {
  Lines source;  ///< One channel, or the target's.
  Lines target;
  Index reach;
  Index first_result;
  bool mixes_parts;
  const unsigned* damage;
};

/// Writes the full convolution from `first` on. The kernel has one channel, or one for each of the
/// signal's. Returns two flags on the launch's device: whether each operand had values that are not
/// finite.
Array convolve_by_fft(const Lines& signal, const Lines& kernel, const Lines& target, Index first,
                      const Launch& launch);

}  // namespace abreast::signal
