// The loops have no branches, so that the compiler turns them into vector code.
#include "io/signal/encoding.hpp"

#include <atomic>
#include <cmath>
#include <cstring>
#include <limits>

#include "core/real_types.hpp"
#include "core/threads.hpp"
#include "io/signal/sample_format.hpp"

namespace abreast::io {
namespace {

/// The numbers in one task.
constexpr Index piece = 1 << 16;
constexpr double ns_per_number = 0.5;

/// A stored number, which takes `Size` bytes and is computed with as a `T`.
template <class T, int Size = sizeof(T)>
struct Stored {
  using Type = T;
  static constexpr int size = Size;

  static T load(const std::uint8_t* numbers, Index index) {
    const std::uint8_t* bytes = numbers + index * size;
    if constexpr (size == 3) {
      return bytes[0] + 256 * bytes[1] + 65536 * static_cast<std::int8_t>(bytes[2]);
    } else {
      T value;
      std::memcpy(&value, bytes, size);
      return value;
    }
  }
  static void store(std::uint8_t* numbers, Index index, T value) {
    std::memcpy(numbers + index * size, &value, size);
  }
};

template <class Use>
void with_stored(SampleFormat format, const Use& use) {
  if (const std::optional<DType> dtype = dtype_storing(format, false)) {
    with_real_type(*dtype, [&]<class T>(T) { use(Stored<T>()); });
  } else {
    use(Stored<std::int32_t, 3>());
  }
}

template <class Use>
void with_formats(SampleFormat format, DType floats, const Use& use) {
  with_stored(format, [&](auto stored) {
    if (format_of(floats) == SampleFormat::float32) return use(stored, Stored<float>());
    use(stored, Stored<double>());
  });
}

/// stored = value * factor + zero, in [low, end).
struct Scale {
  explicit Scale(Encoding encoding) {
    if (is_float(encoding.format)) return;
    const double half = std::ldexp(1.0, 8 * size_of(encoding.format) - 1);
    low = is_unsigned(encoding.format) ? 0 : -half;
    end = low + 2 * half;
    if (encoding.is_count) return;
    factor = half;
    zero = low + half;
  }

  double factor = 1;
  double zero = 0;
  double low = 0;
  double end = 0;
};

template <class From, class To>
void convert(const std::uint8_t* source, std::uint8_t* target, Index count, const Scale& scale) {
  using Real = To::Type;
  const auto zero = static_cast<Real>(scale.zero);
  const auto step = static_cast<Real>(1 / scale.factor);
  for (Index i = 0; i < count; ++i) {
    To::store(target, i, (static_cast<Real>(From::load(source, i)) - zero) * step);
  }
}

/// Exact for the range of `To`, and beyond it never back within. SSSE3 has no such instruction.
template <class To, class Real>
Real nearest_integer(Real value) {
  if constexpr (To::size == 8) return std::nearbyint(value);
  constexpr Real shift = 1.5 / std::numeric_limits<Real>::epsilon();
  return (value + shift) - shift;
}

template <class From, class To>
Encoded quantize(const std::uint8_t* source, std::uint8_t* target, Index count,
                 const Scale& scale) {
  using Real = std::conditional_t<To::size <= 2, typename From::Type, double>;
  const auto factor = static_cast<Real>(scale.factor);
  const auto zero = static_cast<Real>(scale.zero);
  const auto low = static_cast<Real>(scale.low);
  const auto high = static_cast<Real>(std::floor(std::nextafter(scale.end, 0.0)));
  int clipped = 0;
  for (Index i = 0; i < count; ++i) {
    const Real value = nearest_integer<To>(From::load(source, i) * factor) + zero;
    const Real raised = value > low ? value : low;
    const Real held = raised < high ? raised : high;
    clipped += held != value ? 1 : 0;
    To::store(target, i, static_cast<To::Type>(held));
  }
  // A NaN is among the clipped.
  for (Index i = 0; clipped > 0 && i < count; ++i) {
    if (std::isnan(From::load(source, i))) return {.first_nan = i};
  }
  return {.clipped = clipped};
}

Index pieces_in(Index count) { return (count + piece - 1) / piece; }

void for_each_piece(Index count, FunctionRef<void(Index first, Index size)> work) {
  run_tasks(pieces_in(count), threads_for(ns_per_number * static_cast<double>(count)),
            [&](Index index) { work(index * piece, std::min(piece, count - index * piece)); });
}

void decode_scaled(Bytes stored, SampleFormat format, const Scale& scale,
                   const MutableView& target) {
  with_formats(format, target.dtype(), [&]<class From, class To>(From, To) {
    for_each_piece(std::ssize(stored) / From::size, [&](Index first, Index size) {
      convert<From, To>(&stored[first * From::size], &bytes_of(target)[first * To::size], size,
                        scale);
    });
  });
}

}  // namespace

void decode(Bytes stored, Encoding encoding, const MutableView& target) {
  decode_scaled(stored, encoding.format, Scale(encoding), target);
}

void decode_counts(Bytes stored, SampleFormat format, SampleFormat full_scale,
                   const MutableView& target) {
  decode_scaled(stored, format, Scale(Encoding{full_scale}), target);
}

std::int64_t count_not_finite(Bytes stored, SampleFormat format) {
  std::atomic<std::int64_t> total = 0;
  with_stored(format, [&]<class From>(From) {
    if constexpr (std::is_floating_point_v<typename From::Type>) {
      for_each_piece(std::ssize(stored) / From::size, [&](Index first, Index size) {
        const std::uint8_t* numbers = &stored[first * From::size];
        int count = 0;
        for (Index i = 0; i < size; ++i) count += std::isfinite(From::load(numbers, i)) ? 0 : 1;
        total += count;
      });
    }
  });
  return total;
}

Encoded encode(const View& source, Encoding encoding, MutableBytes stored) {
  const Scale scale(encoding);
  const Index count = std::ssize(stored) / size_of(encoding.format);
  std::vector<Encoded> pieces(pieces_in(count));
  with_formats(encoding.format, source.dtype(), [&]<class To, class From>(To, From) {
    for_each_piece(count, [&](Index first, Index size) {
      const std::uint8_t* from = &bytes_of(source)[first * From::size];
      std::uint8_t* to = &stored[first * To::size];
      if constexpr (std::is_floating_point_v<typename To::Type>) {
        convert<From, To>(from, to, size, scale);
      } else {
        pieces[first / piece] = quantize<From, To>(from, to, size, scale);
      }
    });
  });

  Encoded all;
  for (Index index = 0; index < std::ssize(pieces); ++index) {
    if (const auto nan = pieces[index].first_nan) return {.first_nan = index * piece + *nan};
    all.clipped += pieces[index].clipped;
  }
  return all;
}

}  // namespace abreast::io
