#include "signal/fir/fir.hpp"

#include "core/fail.hpp"
#include "core/target.hpp"
#include "signal/fir/band.hpp"
#include "signal/fir/dot.hpp"
#include "signal/fir/taps.hpp"
#include "signal/transfer.hpp"

namespace abreast::signal {
namespace {

constexpr Index max_reach = Index{1} << 30;

void run_real(const Fir& fir, const FirJob& job, const Launch& launch) {
  if (!suits_band(fir.ratio, job.target.value_bytes)) return dispatch(DotPlan{fir, job}, launch);
  // On a CPU a band makes the products three times as quick, once it is made and the samples are
  // transposed. But it cannot skip the zeros beyond a short signal.
  const bool band_pays = fir.ratio.taps > 12 && job.target.size() / fir.filters > 256 &&
                         job.source.length > 2 * fir.ratio.taps;
  const bool slides =
      fir.ratio.up == 1 && fir.ratio.down == 1 && (launch.device.is_gpu() || !band_pays);
  slides ? dispatch(SlidingPlan{{fir, job}}, launch) : dispatch(BandPlan{fir, job}, launch);
}

}  // namespace

Fir Fir::low_pass(Index up, Index down, const Window& window) {
  const Index side = low_pass_crossings * std::max(up, down);
  return {.ratio = {up, down, 2 * side + 1, side}, .window = window};
}

double Fir::cpu_ns_per_result() const {
  const auto reach = static_cast<double>(ratio.reach()) * (imaginary_taps.empty() ? 1 : 2);
  return suits_band(ratio, sizeof(float)) ? 0.4 + 0.021 * reach : 2 + 0.06 * reach;
}

void run_fir(const Fir& fir, const FirJob& job, const Launch& launch) {
  if (job.target.size() == 0) return;
  if (fir.ratio.reach() > max_reach) {
    fail(ErrorKind::value, "a result would take {} samples; allowed are at most {}",
         fir.ratio.reach(), max_reach);
  }
  if (job.source.length == 0 && job.extension != Extension::constant) {
    fail(ErrorKind::value, "the signal is empty; only a constant can extend it");
  }
  const DType dtype = channel_type(job.target);
  with_close_samples(job.source, job.target, dtype, launch,
                     [&](const Lines& source, const Lines& target) {
                       FirJob close = job;
                       close.source = source;
                       close.target = target;
                       run_real(fir, close, launch);
                       if (fir.imaginary_taps.empty()) return;
                       const Scratch turned(target, target.length, dtype, launch);
                       close.target = turned.lines();
                       run_real({fir.ratio, fir.filters, fir.imaginary_taps}, close, launch);
                       add_to(target.part(0), close.target.part(1), -1, launch);
                       add_to(target.part(1), close.target.part(0), 1, launch);
                     });
}

}  // namespace abreast::signal
