#include "abreast/signal/correlate.hpp"
#include "core/fail.hpp"
#include "signal/call.hpp"
#include "signal/convolve_grid.hpp"
#include "signal/convolve_lines.hpp"
#include "signal/shapes.hpp"
#include "signal/transfer.hpp"
#include "signal/types.hpp"

namespace abreast::signal {
namespace {

/// With as many axes as `rank`; if it has one, that becomes `axis`.
View with_rank(const View& view, int rank, int axis) {
  Shape shape = view.shape();
  Strides strides = view.strides();
  while (shape.size() < rank) {
    const int place = shape.size() <= axis ? 0 : shape.size();
    shape = with_axis(shape, place, 1);
    strides = with_axis(strides, place, 0);
  }
  return {view.data(), view.dtype(), shape, strides, view.device()};
}

/// Which part of the full convolution is wanted.
struct Region {
  Region(const Shape& a, const Shape& b, Mode mode, std::optional<int> only_axis)
      : first(a), shape(a) {
    bool a_holds_b = true;
    bool b_holds_a = true;
    for (int axis = 0; axis < a.size(); ++axis) {
      const auto [shorter, longer] = std::minmax({a[axis], b[axis]});
      if (only_axis && axis != *only_axis) {
        if (a[axis] != b[axis] && a[axis] != 1 && b[axis] != 1) {
          fail(ErrorKind::value,
               "in1 and in2 have shapes {} and {}; their other axes must broadcast", a.str(),
               b.str());
        }
        first[axis] = 0;
        shape[axis] = a[axis] == 1 ? b[axis] : a[axis];
        continue;
      }
      a_holds_b = a_holds_b && a[axis] >= b[axis];
      b_holds_a = b_holds_a && b[axis] >= a[axis];
      first[axis] = mode == Mode::full ? 0 : mode == Mode::same ? (b[axis] - 1) / 2 : shorter - 1;
      shape[axis] = shorter == 0         ? 0
                    : mode == Mode::full ? longer + shorter - 1
                    : mode == Mode::same ? a[axis]
                                         : longer - shorter + 1;
    }
    if (mode == Mode::valid && !a_holds_b && !b_holds_a) {
      fail(ErrorKind::value,
           "in1 and in2 have shapes {} and {}; in mode 'valid' one must be at least as large along "
           "every axis",
           a.str(), b.str());
    }
  }

  Extents first;
  Shape shape;
};

/// The axis along which `kernel` is long, if there is only one.
std::optional<int> only_long_axis(const Shape& kernel) {
  const auto longest = static_cast<int>(std::ranges::max_element(kernel) - kernel.begin());
  if (kernel[longest] == 1) return kernel.size() - 1;
  return product(kernel) == kernel[longest] ? std::optional(longest) : std::nullopt;
}

Array conjugated(const View& view, const Launch& launch) {
  Array result = copy_to(view, launch.device, launch.stream);
  negate(Lines::of(result, view.rank() - 1).part(1), launch);
  return result;
}

Array run(const View& in1, const ConvolveOptions& options, bool correlates,
          const Execution& execution) {
  const View& in2 = options.in2;
  const std::optional<int> given_axis =
      options.axis ? std::optional(resolve_axis(*options.axis, in1.rank())) : std::nullopt;
  if (in2.rank() != in1.rank() && !(given_axis && in2.rank() == 1)) {
    fail(ErrorKind::value,
         "in1 and in2 have shapes {} and {}; they need as many axes, unless in2 has one and axis "
         "is given",
         in1.shape().str(), in2.shape().str());
  }
  const int rank = std::max(in1.rank(), 1);
  const auto ranked = [&](const View& view) {
    return with_rank(view, rank, given_axis.value_or(0));
  };
  const Shape shapes[] = {ranked(in1).shape(), ranked(in2).shape()};
  const Region region(shapes[0], shapes[1], options.mode, given_axis);
  // The smaller serves as the kernel.
  const int smaller =
      (given_axis ? shapes[1][*given_axis] <= shapes[0][*given_axis] : in2.size() <= in1.size())
          ? 1
          : 0;
  std::optional<int> axis = given_axis ? given_axis : only_long_axis(shapes[smaller]);
  // The other axes must then be left as they are.
  if (!given_axis && axis &&
      without_axis(region.shape, *axis) != without_axis(shapes[1 - smaller], *axis)) {
    axis.reset();
  }
  const auto results = static_cast<double>(product(region.shape));

  std::optional<LineConvolution> along;
  constexpr double grid_ns_per_result = 10;
  double cpu_ns = grid_ns_per_result * results;
  if (axis && results > 0) {
    along.emplace(shapes[1 - smaller][*axis], shapes[smaller][*axis], region.first[*axis],
                  region.shape[*axis], is_complex((smaller == 1 ? in2 : in1).dtype()),
                  options.method);
    cpu_ns = along->cpu_ns() * results / static_cast<double>(region.shape[*axis]);
  }
  const Recipe recipe{in1.rank() == 0 ? Shape() : region.shape,
                      wider_type(in1.dtype(), in2.dtype()),
                      cpu_ns,
                      cpu_ns / 300,
                      false,
                      &in2};
  const Call call(in1, execution);
  return call.run(recipe, [&](const View& first, const MutableView& result, const Launch& launch) {
    if (result.size() == 0) return;
    // Taps are laid out on the host.
    const bool stays = along && along->lays_out_taps() && smaller == 1 && !in2.device().is_gpu();
    const Launch there = stays ? Launch{Device::cpu(), {}} : launch;
    const Array brought = call.bring(ranked(in2), there);
    const Array second =
        correlates && is_complex(in2.dtype()) ? conjugated(brought, there) : brought;
    View operands[] = {ranked(first), second};
    for (int turned = 0; correlates && turned < rank; ++turned) {
      if (turned == given_axis.value_or(turned)) operands[1] = flipped(operands[1], turned);
    }
    const Array target = borrowed(ranked(result));
    if (along) {
      along->run(operands[1 - smaller], operands[smaller], target, *axis, launch);
    } else {
      convolve_grid(operands[1 - smaller], operands[smaller], target, region.first, options.method,
                    launch);
    }
    if (is_integer(in1.dtype()) && is_integer(in2.dtype()) && !(along && along->is_direct())) {
      round_to_whole(Lines::of(target, rank - 1), launch);
    }
  });
}

}  // namespace

Array convolve(const View& in1, const ConvolveOptions& options, const Execution& execution) {
  return named("convolve", [&] { return run(in1, options, false, execution); });
}

Array correlate(const View& in1, const ConvolveOptions& options, const Execution& execution) {
  return named("correlate", [&] { return run(in1, options, true, execution); });
}

}  // namespace abreast::signal
