#include "signal/transfer.hpp"

#include "core/target.hpp"
#include "signal/types.hpp"

namespace abreast::signal {
namespace {

void run(const TransferPlan& plan, const Launch& launch) {
  if (plan.target.size() > 0) dispatch(plan, launch);
}

bool is_close(const Lines& lines, DType dtype, const Launch& launch) {
  // Beyond these, stepping over the other lines costs more than transposing twice.
  const Index widest_spacing = launch.device.is_gpu() ? 2 : 8;
  return lines.dtype == part_type(dtype) && (lines.parts == 2) == is_complex(dtype) &&
         lines.spacing() <= widest_spacing;
}

}  // namespace

void transfer(const Lines& source, const Lines& target, const Launch& launch) {
  if (source.parts == target.parts) return run({source, target}, launch);
  run({source, target.part(0)}, launch);
  clear(target.part(1), launch);
}

void add_to(const Lines& target, const Lines& source, double scale, const Launch& launch) {
  run({source, target, scale, true}, launch);
}

void negate(const Lines& lines, const Launch& launch) { run({lines, lines, -1}, launch); }

void round_to_whole(const Lines& lines, const Launch& launch) {
  run({lines, lines, 1, false, true}, launch);
}

void clear(const Lines& target, const Launch& launch) { run({{}, target}, launch); }

Array borrowed(const View& view) {
  return Array(MutableView(const_cast<void*>(view.data()), view.dtype(), view.shape(),
                           view.strides(), view.device()));
}

Array converted(const View& view, DType dtype, const Launch& launch) {
  if (view.dtype() == dtype) return borrowed(view);
  Array result = Array::empty(view.shape(), dtype, launch.device, launch.stream);
  transfer(Lines::of(view, view.rank() - 1), Lines::of(result, view.rank() - 1), launch);
  return result;
}

Scratch::Scratch(const Lines& like, Index length, DType dtype, const Launch& launch) {
  // An odd number of cache lines apart, so that a column does not crowd one set of a cache.
  const Index per_cache_line = 64 / size_of(dtype);
  const Index pitch =
      length < per_cache_line ? length : (ceil_div(length, per_cache_line) | 1) * per_cache_line;
  memory_ = Array::empty({like.channels(), pitch}, dtype, launch.device, launch.stream);
  lines_ = Lines::of(memory_, 1).cut(0, length);
}

Scratch::Scratch(const Lines& source, DType dtype, const Launch& launch)
    : Scratch(source, source.length, dtype, launch) {
  transfer(source, lines_, launch);
}

void with_close_samples(const Lines& source, DType dtype, const Launch& launch,
                        FunctionRef<void(const Lines&)> run) {
  is_close(source, dtype, launch) ? run(source) : run(Scratch(source, dtype, launch).lines());
}

void with_close_samples(const Lines& source, const Lines& target, DType dtype, const Launch& launch,
                        FunctionRef<void(const Lines&, const Lines&)> run) {
  with_close_samples(source, dtype, launch, [&](const Lines& close) {
    if (is_close(target, dtype, launch)) return run(close, target);
    const Scratch result(target, target.length, dtype, launch);
    run(close, result.lines());
    transfer(result.lines(), target, launch);
  });
}

DType channel_type(const Lines& lines) {
  return float_type(is_single(lines.dtype), lines.parts == 2);
}

}  // namespace abreast::signal
