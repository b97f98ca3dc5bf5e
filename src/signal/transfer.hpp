// Copies between lines of any layout and type.
#pragma once

#include <cmath>

#include "core/function_ref.hpp"
#include "core/launch.hpp"
#include "signal/lines.hpp"

namespace abreast::signal {

/// target = scale * source, or with `adds` target += scale * source. The target is float32 or
/// float64, and gives the sizes. A source without data is all zeros.
struct TransferPlan {
  Lines source;
  Lines target;
  double scale = 1;
  bool adds = false;
  bool rounds = false;  ///< To whole numbers.

  template <class T>
  ABREAST_PORTABLE void put(T& place, double value) const {
    const double result = adds ? place + scale * value : scale * value;
    place = static_cast<T>(rounds ? std::rint(result) + 0.0 : result);
  }
};

/// A real source leaves the imaginary parts of a complex target zero.
void transfer(const Lines& source, const Lines& target, const Launch& launch);
/// The source must have as many parts as the target.
void add_to(const Lines& target, const Lines& source, double scale, const Launch& launch);
void negate(const Lines& lines, const Launch& launch);
void round_to_whole(const Lines& lines, const Launch& launch);
void clear(const Lines& target, const Launch& launch);

/// The view itself if it has this type, and else a copy.
Array converted(const View& view, DType dtype, const Launch& launch);
/// An array that refers to `view` and owns nothing.
Array borrowed(const View& view);

/// Lines that own their memory, with each one's values side by side.
class Scratch {
 public:
  /// For the channels of `like`. `dtype` may be complex.
  Scratch(const Lines& like, Index length, DType dtype, const Launch& launch);
  /// A copy of `source`.
  Scratch(const Lines& source, DType dtype, const Launch& launch);

  const Lines& lines() const { return lines_; }

 private:
  Array memory_;
  Lines lines_;
};

/// Calls `run` with lines of type `dtype` whose samples are close together: the ones given where
/// they are so, and else copies. `dtype` may be complex.
void with_close_samples(const Lines& source, const Lines& target, DType dtype, const Launch& launch,
                        FunctionRef<void(const Lines&, const Lines&)> run);
void with_close_samples(const Lines& source, DType dtype, const Launch& launch,
                        FunctionRef<void(const Lines&)> run);

/// The type of the lines' channels, which is complex if they are.
DType channel_type(const Lines& lines);

}  // namespace abreast::signal
