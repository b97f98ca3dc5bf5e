// Moves between lanes and memory layouts that only CPU schedules need.
#pragma once

#include <cstring>
#include <utility>

#include "lanes/lanes.hpp"

namespace abreast::inline ABREAST_TARGET {

/// Lanes `First`, `First + 3` and so on of three vectors. Each place in a vector holds one of them
/// in exactly one of the three, so two blends gather them and one shuffle orders them.
template <int First, class L, int... Lane>
ABREAST_INLINE L every_third(const Bundle<L, 3>& thirds,
                             std::integer_sequence<int, Lane...> /*lanes*/) {
  constexpr int width = sizeof...(Lane);
  using Words = std::int32_t __attribute__((vector_size(sizeof(Ints))));
  const auto raw = [&](int third) { return reinterpret_cast<Words>(thirds[third].raw); };
  const auto two = __builtin_shufflevector(raw(0), raw(1),
                                           ((width + Lane) % 3 == First ? width + Lane : Lane)...);
  auto all = __builtin_shufflevector(two, raw(2),
                                     ((2 * width + Lane) % 3 == First ? width + Lane : Lane)...);
  all = __builtin_shufflevector(all, all, (3 * Lane + First) % width...);
  return {reinterpret_cast<decltype(thirds[0].raw)>(all)};
}

/// The channels of `width_of<L>` RGB pixels, as 32-bit lanes.
template <class L, class T>
ABREAST_INLINE Bundle<L, 3> load_three_channels(const T* pixels) {
  constexpr int width = width_of<L>;
  const Bundle<L, 3> thirds{
      {load<L>(pixels), load<L>(pixels + width), load<L>(pixels + 2 * width)}};
  constexpr auto lanes = std::make_integer_sequence<int, width>();
  return {{every_third<0>(thirds, lanes), every_third<1>(thirds, lanes),
           every_third<2>(thirds, lanes)}};
}

/// Splits `width_of<Vector<T>>` pixels into one run for each channel.
template <int Channels, class T>
ABREAST_INLINE void split_channels(const T* pixels, T (&planes)[Channels][width_of<Vector<T>>]) {
  const hn::ScalableTag<T> tag;
  Bundle<Vector<T>, Channels> split;
  if constexpr (Channels == 1) {
    split[0] = hn::LoadU(tag, pixels);
  } else if constexpr (Channels == 2) {
    hn::LoadInterleaved2(tag, pixels, split[0], split[1]);
  } else if constexpr (Channels == 3 && sizeof(T) == 4) {
    split = load_three_channels<Vector<T>>(pixels);
  } else if constexpr (Channels == 3) {
    hn::LoadInterleaved3(tag, pixels, split[0], split[1], split[2]);
  } else {
    hn::LoadInterleaved4(tag, pixels, split[0], split[1], split[2], split[3]);
  }
  ABREAST_UNROLL
  for (int channel = 0; channel < Channels; ++channel) store(split[channel], planes[channel]);
}

/// How many values fill the 128 bits within which shuffles are cheap.
template <class T>
constexpr int quad_size = 16 / sizeof(T);

/// 128 bits from each of `start_of(first)`, `start_of(first + Step)` and so on, side by side.
template <int Step, class Tag, class Start>
ABREAST_INLINE hn::Vec<Tag> load_quads(Tag tag, const Start& start_of, int first) {
  constexpr int quads = hn::MaxLanes(Tag()) / quad_size<hn::TFromD<Tag>>;
  if constexpr (quads == 1) {
    return hn::LoadU(tag, start_of(first));
  } else {
    const hn::Half<Tag> half;
    return hn::Combine(tag, load_quads<Step>(half, start_of, first + quads / 2 * Step),
                       load_quads<Step>(half, start_of, first));
  }
}

/// Undoes `load_quads`.
template <int Step, class L, class Start>
ABREAST_INLINE void store_quads(L value, const Start& start_of, int first) {
  constexpr int quads = sizeof(L) / 16;
  if constexpr (quads == 1) {
    store(value, start_of(first));
  } else {
    const hn::Half<hn::DFromV<L>> half;
    store_quads<Step>(hn::LowerHalf(half, value), start_of, first);
    store_quads<Step>(hn::UpperHalf(half, value), start_of, first + quads / 2 * Step);
  }
}

template <class L>
using Columns = Bundle<L, quad_size<Element<L>>>;

/// Transposes each square of 128 bits a side.
template <class L>
ABREAST_INLINE Columns<L> transpose_quads(const Columns<L>& rows) {
  const hn::DFromV<L> tag;
  if constexpr (sizeof(Element<L>) == 8) {
    return {
        {hn::InterleaveLower(tag, rows[0], rows[1]), hn::InterleaveUpper(tag, rows[0], rows[1])}};
  } else {
    const L even_left = hn::InterleaveLower(tag, rows[0], rows[2]);
    const L even_right = hn::InterleaveUpper(tag, rows[0], rows[2]);
    const L odd_left = hn::InterleaveLower(tag, rows[1], rows[3]);
    const L odd_right = hn::InterleaveUpper(tag, rows[1], rows[3]);
    return {{hn::InterleaveLower(tag, even_left, odd_left),
             hn::InterleaveUpper(tag, even_left, odd_left),
             hn::InterleaveLower(tag, even_right, odd_right),
             hn::InterleaveUpper(tag, even_right, odd_right)}};
  }
}

/// Four neighbouring 32-bit values, or two of 64 bits, for each lane, from `start_of(lane)`.
template <class L, class Start>
ABREAST_INLINE Columns<L> load_columns(const Start& start_of) {
  constexpr int size = quad_size<Element<L>>;
  Columns<L> rows;
  ABREAST_UNROLL
  for (int row = 0; row < size; ++row) rows[row] = load_quads<size>(hn::DFromV<L>(), start_of, row);
  return transpose_quads<L>(rows);
}

/// Undoes `load_columns`.
template <class L, class Start>
ABREAST_INLINE void store_columns(const Columns<L>& columns, const Start& start_of) {
  constexpr int size = quad_size<Element<L>>;
  const Columns<L> rows = transpose_quads<L>(columns);
  ABREAST_UNROLL
  for (int row = 0; row < size; ++row) store_quads<size>(rows[row], start_of, row);
}

/// Neighbouring columns of a matrix, each as `width_of<L>` rows.
template <class L>
ABREAST_INLINE Columns<L> load_columns(const Element<L>* source, Index pitch) {
  return load_columns<L>([=](int row) ABREAST_INLINE_LAMBDA { return source + row * pitch; });
}

/// Bit i tells whether byte i of 64 has the one bit of `flag` set.
ABREAST_INLINE std::uint64_t bits_from_bytes(const std::uint8_t* bytes, std::uint8_t flag) {
  using Bytes = Vector<std::uint8_t>;
  std::uint8_t bits[16];
  for (int i = 0; i < 64; i += width_of<Bytes>) {
    const auto set = hn::TestBit(load<Bytes>(bytes + i), splat<Bytes>(flag));
    hn::StoreMaskBits(hn::DFromV<Bytes>(), set, bits + i / 8);
  }
  std::uint64_t word = 0;
  std::memcpy(&word, bits, sizeof word);
  return word;
}

/// 255 for each set bit, and 0 for the others.
ABREAST_INLINE Vector<std::uint8_t> bytes_from_bits(const std::uint8_t* bits) {
  const hn::ScalableTag<std::uint8_t> tag;
  return hn::VecFromMask(tag, hn::LoadMaskBits(tag, bits));
}

}  // namespace abreast::inline ABREAST_TARGET
