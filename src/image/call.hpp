// What every image operation does around its kernel: check the arrays, choose a device, and get the
// data there and back.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "abreast/image.hpp"
#include "core/fail.hpp"
#include "core/function_ref.hpp"
#include "core/target.hpp"
#include "image/layout.hpp"

namespace abreast::image {

/// The longest side of any window.
constexpr int max_window_side = 16383;
/// The most pixels in a window whose cost grows with its area.
constexpr Index max_window_area = Index{1} << 20;

enum class Channels {
  apart,     ///< Each is filtered by itself.
  together,  ///< Each result depends on all.
  merged     ///< The result has one.
};

/// What an operation makes, and roughly what that costs.
struct Recipe {
  /// Nanoseconds for a sample, on one AVX2 thread and on an H100.
  double cpu_ns;
  double gpu_ns;
  /// How many rows above and below a result it depends on; nothing if on the whole image.
  std::optional<Index> halo = 0;
  /// A band of rows gives the same bits as the whole image if it starts at a multiple of this.
  Index band_alignment = 1;
  Channels channels = Channels::apart;
  std::optional<DType> dtype = {};  ///< The image's, if not given.
  int results = 1;
};

using Results = std::array<Array, Outputs::capacity>;
using Kernel = FunctionRef<void(const RasterJob&, const Launch&)>;

class Call {
 public:
  template <class Options>
  Call(const View& image, const Options& options, const Execution& execution)
      : Call(image, options.channel_axis, execution) {
    if constexpr (requires { options.border; }) set_border(options.border, options.border_value);
  }

  DType dtype() const { return image_.dtype(); }
  Index height() const { return image_.shape()[layout_.y]; }
  Index width() const { return image_.shape()[layout_.x]; }

  /// Calls `kernel` for the whole image or for parts of it, with arrays on the launch's device.
  Results run(const Recipe& recipe, Kernel kernel) const;

 private:
  Call(const View& image, int channel_axis, const Execution& execution);
  void set_border(Border border, double value);
  Results prepare_results(const Recipe& recipe, const Shape& shape) const;

  const View& image_;
  const Execution& execution_;
  Layout layout_;
  Border border_ = Border::nearest;
  float fill_ = 0;
};

/// Checks a window's sides, and its area if `limit_area`.
void check_window(std::string_view argument, Index height, Index width, bool limit_area);

}  // namespace abreast::image
