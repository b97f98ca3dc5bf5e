#include "abreast/signal/design.hpp"
#include "abreast/signal/resample.hpp"
#include "core/fail.hpp"
#include "core/memo.hpp"
#include "signal/fir/taps.hpp"
#include "signal/rate_change.hpp"
#include "signal/shapes.hpp"
#include "signal/transfer.hpp"
#include "signal/types.hpp"
#include "signal/zero_phase.hpp"

namespace abreast::signal {
namespace {

Array decimate_by_fir(const View& x, const DecimateOptions& options, const Shape& shape, int axis,
                      const Execution& execution) {
  const auto q = static_cast<int>(options.q);
  const int order = options.n.value_or(2 * low_pass_crossings * q);
  const auto taps = remembered({{1.0 * order, 1.0 * q}}, order * Index{sizeof(double)}, [&] {
    return read_taps("the filter", firwin({.numtaps = order + 1, .cutoff = {1.0 / q}, .width = {}}),
                     1, {});
  });
  const Fir fir = taps->fir(1, q, options.zero_phase ? order / 2 : 0);
  return Call(x, execution)
      .run(fir_recipe(fir, shape, filtered_type(x.dtype())),
           [&](const View& source, const MutableView& target, const Launch& launch) {
             run_fir(fir, {Lines::of(source, axis), Lines::of(target, axis)}, launch);
           });
}

Array decimate_by_iir(const View& x, const DecimateOptions& options, const Shape& shape, int axis,
                      const Execution& execution) {
  constexpr double ripple_db = 0.05;
  const int order = options.n.value_or(8);
  const double cutoff = 0.8 / static_cast<double>(options.q);
  const auto filter = remembered({{1.0 * order, cutoff}}, 3 * Index{sizeof(double)} * order, [&] {
    return LinearFilter::from_sections(cheby1(ripple_db, {.order = order, .cutoff = {cutoff}}), {});
  });
  std::optional<ZeroPhase> both_ways;
  if (options.zero_phase)
    both_ways.emplace(*filter, x.shape(), axis, EdgePadding::odd, std::nullopt);
  Recipe recipe = filter->recipe(x.shape(), filtered_type(x.dtype()));
  recipe.shape = shape;
  recipe.cpu_ns *= both_ways ? 2 : 1;
  return Call(x, execution)
      .run(recipe, [&](const View& source, const MutableView& target, const Launch& launch) {
        const Lines signal = Lines::of(source, axis);
        const Scratch smooth(signal, signal.length, recipe.dtype, launch);
        both_ways ? both_ways->run(signal, smooth.lines(), launch)
                  : run_recursion(filter->cascade, {signal, smooth.lines()}, launch);
        transfer(smooth.lines().every(options.q), Lines::of(target, axis), launch);
      });
}

}  // namespace

Array decimate(const View& x, const DecimateOptions& options, const Execution& execution) {
  return named("decimate", [&] {
    const bool is_fir = options.ftype == FilterType::fir;
    const Index least = is_fir ? 2 : 1;
    if (options.q < least || options.q > max_decimation) {
      fail(ErrorKind::value, "q is {}; allowed are {} to {}", options.q, least, max_decimation);
    }
    const Index most_order = is_fir ? 2 * low_pass_crossings * max_decimation : max_order;
    if (options.n && (*options.n < 1 || *options.n > most_order)) {
      fail(ErrorKind::value, "n is {}; allowed are 1 to {}", *options.n, most_order);
    }
    const int axis = resolve_axis(options.axis, x.rank());
    const Shape shape = with_extent(x.shape(), axis, ceil_div(x.shape()[axis], options.q));
    return (is_fir ? decimate_by_fir : decimate_by_iir)(x, options, shape, axis, execution);
  });
}

}  // namespace abreast::signal
