#include "abreast/signal/resample.hpp"

#include "core/fail.hpp"
#include "signal/background.hpp"
#include "signal/rate_change.hpp"
#include "signal/shapes.hpp"
#include "signal/transfer.hpp"
#include "signal/types.hpp"

namespace abreast::signal {
namespace {

void run_over_background(const Fir& fir, const FirJob& job, const Launch& launch) {
  const Scratch level_free(job.source, channel_type(job.target), launch);
  const Array column = background_of(level_free.lines(), job.extension, launch);
  Lines background = Lines::of(column, 1);
  background.step = 0;
  add_to(level_free.lines(), background, -1, launch);
  run_fir(fir, {level_free.lines(), job.target}, launch);
  add_to(job.target, background, 1, launch);
}

}  // namespace

Array upfirdn(const View& x, const UpfirdnOptions& options, const Execution& execution) {
  return named("upfirdn", [&] {
    check_factors(options.up, options.down);
    if (is_background(options.mode)) {
      fail(ErrorKind::value,
           "mode is mean, median, maximum or minimum; only resample_poly has those");
    }
    const int axis = resolve_axis(options.axis, x.rank());
    const TapBank taps = read_taps("h", options.h, 1, execution.stream)
                             .for_channels("h", without_axis(x.shape(), axis));
    const Fir fir = taps.fir(options.up, options.down);
    const Index count = scaled_length(x.shape()[axis] - 1, options.up,
                                      taps.length() - 1 + options.down, options.down);
    const Recipe recipe = fir_recipe(fir, with_extent(x.shape(), axis, count),
                                     filtered_type(x.dtype(), taps.is_complex()));
    return Call(x, execution)
        .run(recipe, [&](const View& source, const MutableView& target, const Launch& launch) {
          run_fir(
              fir,
              {Lines::of(source, axis), Lines::of(target, axis), 0, 0, options.mode, options.cval},
              launch);
        });
  });
}

Array resample_poly(const View& x, const ResampleOptions& options, const Execution& execution) {
  return named("resample_poly", [&] {
    const int axis = resolve_axis(options.axis, x.rank());
    if (options.cval != 0 && options.padtype != Extension::constant) {
      fail(ErrorKind::value, "cval is {}; only the padtype 'constant' takes one", options.cval);
    }
    const RateChange change = RateChange(options.up, options.down, options.window, execution.stream)
                                  .for_channels(without_axis(x.shape(), axis));
    const Fir fir = change.fir();
    const Recipe recipe =
        fir_recipe(fir, with_extent(x.shape(), axis, change.result_count(x.shape()[axis])),
                   change.result_type(x.dtype()));
    return Call(x, execution)
        .run(recipe, [&](const View& source, const MutableView& target, const Launch& launch) {
          const FirJob job{Lines::of(source, axis),
                           Lines::of(target, axis),
                           0,
                           0,
                           options.padtype,
                           options.cval};
          if (change.up == change.down || target.size() == 0)
            return transfer(job.source, job.target, launch);
          is_background(options.padtype) ? run_over_background(fir, job, launch)
                                         : run_fir(fir, job, launch);
        });
  });
}

}  // namespace abreast::signal
