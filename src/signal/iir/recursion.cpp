// Chooses how a recursive filter runs: as a scan if that is accurate and worth its tables, and else
// serially in double precision.
#include "signal/iir/recursion.hpp"

#include "core/memo.hpp"
#include "core/target.hpp"
#include "core/views.hpp"
#include "signal/iir/factors.hpp"
#include "signal/iir/response.hpp"
#include "signal/iir/scan.hpp"
#include "signal/iir/serial.hpp"
#include "signal/transfer.hpp"
#include "signal/types.hpp"

namespace abreast::signal {
namespace {

/// Beyond this, finding the roots takes too long and rarely succeeds.
constexpr int max_factored_order = 128;

Index bytes_of(const Cascade& cascade) {
  return std::ssize(cascade.values) * Index{sizeof(double)};
}

bool is_worth_scanning(const Cascade& cascade, const Lines& lines, const Launch& launch) {
  if (launch.device.is_gpu()) {
    const bool is_many_short = lines.length < 2048 && lines.count >= 16384;
    if (lines.length <= 128 || is_many_short) return false;
    if (cascade.filters == 1 && cascade.order <= 2) return true;
  }
  const Index least_samples =
      cascade.order <= 2 ? 1024 : Index{128} * cascade.order * cascade.order;
  return lines.length >= cpu_chunk && lines.size() / cascade.filters >= least_samples;
}

template <class T>
bool try_scan_as(const Cascade& cascade, const RecursionJob& job, const Launch& launch) {
  const ScanGeometry geometry =
      launch.device.is_gpu() ? gpu_scan_geometry<T>(job.source.length) : cpu_scan_geometry;
  const Index rough_bytes = cascade.filters * ceil_div(cascade.sections, geometry.max_sections) *
                            ScanLayout<T>{std::min(cascade.sections, geometry.max_sections),
                                          geometry.chunk, geometry.powers}
                                .size();
  const auto passes = remembered(
      {{1.0 * cascade.sections, 1.0 * geometry.chunk, 1.0 * geometry.powers}, cascade.values},
      rough_bytes, [&] { return scan_passes<T>(cascade, geometry); });
  if (!*passes) return false;
  const DType dtype = float_type(sizeof(T) == 4, job.target.parts == 2);
  with_close_samples(
      job.source, job.target, dtype, launch, [&](const Lines& source, const Lines& target) {
        RecursionJob rest{source, target, job.initial, job.final};
        for (const ScanPass<T>& pass : **passes) {
          dispatch(ScanPlan<T>{pass, rest}, launch);
          const int done = pass.layout.sections;
          rest = {target, target, rest.initial.from_section(done), rest.final.from_section(done)};
        }
      });
  return true;
}

bool try_scan(const Cascade& cascade, const RecursionJob& job, const Launch& launch) {
  // A GPU carries in the signal's precision. Over many short blocks its errors would add up.
  constexpr Index least_single_block = 32768;
  const bool needs_double =
      job.target.dtype == DType::float64 ||
      (launch.device.is_gpu() && job.final.exist() && job.source.length < least_single_block);
  return (!needs_double && try_scan_as<float>(cascade, job, launch)) ||
         try_scan_as<double>(cascade, job, launch);
}

Cascade widened_to_second_order(const Cascade& first_order) {
  Cascade result{first_order.sections, 2, false, first_order.filters, {}};
  for (std::size_t i = 0; i < first_order.values.size(); i += 2) {
    result.values.insert(result.values.end(),
                         {first_order.values[i], first_order.values[i + 1], 0});
  }
  return result;
}

bool try_factored_scan(const Cascade& whole, const RecursionJob& job, const Launch& launch) {
  if (whole.order > max_factored_order) return false;
  const double tolerance = is_single(job.target.dtype) ? 1e-6 : 1e-10;
  const auto remembered_factors =
      remembered({{1.0 * whole.order, tolerance}, whole.values}, bytes_of(whole) * whole.order,
                 [&] { return factor(whole, tolerance); });
  if (!*remembered_factors) return false;
  const Factors& factors = **remembered_factors;
  if (!job.initial.exist() && !job.final.exist()) return try_scan(factors.cascade, job, launch);
  if (factors.to_sections.empty()) return false;

  const int sections = factors.cascade.sections;
  const StateScratch initial(job.target, sections, 2, launch);
  const StateScratch final(job.target, sections, 2, launch);
  if (job.initial.exist()) {
    dispatch(StateMapPlan{job.initial, initial.states(), 1, sections, factors.to_sections}, launch);
  }
  const RecursionJob mapped{job.source, job.target,
                            job.initial.exist() ? initial.states() : States{}, final.states()};
  if (!try_scan(factors.cascade, mapped, launch)) return false;
  if (job.final.exist()) {
    dispatch(StateMapPlan{final.states(), job.final, sections, 1, factors.from_sections}, launch);
  }
  return true;
}

}  // namespace

StateScratch::StateScratch(const Lines& like, int sections, int order, const Launch& launch)
    : memory_(Array::empty({sections, like.channels(), order}, float_type(false, like.parts == 2),
                           launch.device, launch.stream)),
      states_(States::of(memory_, 1)) {}

States States::of(const View& zi, int axis) {
  return {Lines::of(slice(zi, 0, 0, 1), axis + 1), zi.strides()[0]};
}

std::shared_ptr<const Cascade> steadied(const Cascade& cascade) {
  return remembered({{1.0 * cascade.sections}, cascade.values}, bytes_of(cascade), [&] {
    Cascade result = cascade;
    const Index size = Index{cascade.sections} * sos_row;
    for (Index filter = 0; filter < cascade.filters; ++filter)
      steady(std::span(result.values).subspan(filter * size, size));
    return result;
  });
}

void run_recursion(const Cascade& cascade, const RecursionJob& job, const Launch& launch) {
  if (job.target.count == 0) return;
  if (!cascade.is_complex && is_worth_scanning(cascade, job.target, launch)) {
    if (cascade.sections > 2 && !job.initial.exist() && !job.final.exist()) {
      const auto reordered = steadied(cascade);
      if (!try_scan(*reordered, job, launch)) run_serially(*reordered, job, launch);
      return;
    }
    const bool is_done = cascade.order > 2 ? try_factored_scan(cascade, job, launch)
                         : cascade.order == 2
                             ? try_scan(cascade, job, launch)
                             : try_scan(widened_to_second_order(cascade), job, launch);
    if (is_done) return;
  }
  run_serially(cascade, job, launch);
}

}  // namespace abreast::signal
