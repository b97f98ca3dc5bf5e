#include "core/fail.hpp"
#include "core/views.hpp"
#include "signal/fir/dot.hpp"
#include "signal/rate_change.hpp"
#include "signal/shapes.hpp"
#include "signal/transfer.hpp"
#include "signal/types.hpp"

namespace abreast::signal {
namespace {

/// How many results have all their samples among the first `taken`.
Index completed(const Ratio& ratio, Index taken) {
  return scaled_length(taken, ratio.up, ratio.down - 1 - ratio.delay, ratio.down);
}

/// How many of the latest samples later results may read.
Index kept_samples(const Ratio& ratio, Index taken) {
  return std::min(taken, dot_history(ratio.reach()));
}

}  // namespace

Resampler::Resampler(const ResamplerOptions& options)
    : prepared_(named("Resampler",
                      [&] {
                        return std::make_shared<Prepared>(options.up, options.down, options.window,
                                                          Stream{});
                      })),
      axis_(options.axis) {}

Array Resampler::operator()(const View& block, const Execution& execution) {
  return named("Resampler", [&] {
    const int axis = resolve_axis(axis_, block.rank());
    const RateChange change = prepared_->for_channels(without_axis(block.shape(), axis));
    const Fir fir = change.fir();
    const DType dtype = change.result_type(block.dtype());
    if (state_) {
      const Shape& before = state_->recent.shape();
      check_same_channels(block.shape(), without_axis(block.shape(), axis),
                          without_axis(before, resolve_axis(axis_, before.size())));
    }
    if (state_ && state_->recent.dtype() != dtype) {
      fail(ErrorKind::type, "block gives {}; those before gave {}", name(dtype),
           name(state_->recent.dtype()));
    }
    if (state_ && state_->recent.device() != block.device()) state_ = state();
    if (state_) state_->recent.share_with(execution.stream);

    const Index before = state_ ? state_->taken : 0;
    const Index taken = before + block.shape()[axis];
    const Index first = completed(fir.ratio, before);
    const Shape shape = with_extent(block.shape(), axis, completed(fir.ratio, taken) - first);
    const Call call(block, execution);
    Array recent;
    Array result = call.run(fir_recipe(fir, shape, dtype), [&](const View& source,
                                                               const MutableView& target,
                                                               const Launch& launch) {
      const Lines fresh = Lines::of(source, axis);
      const Index old = state_ ? state_->recent.shape()[axis] : 0;
      const Scratch scratch(fresh, old + fresh.length, dtype, launch);
      const Lines& joined = scratch.lines();
      if (state_)
        transfer(Lines::of(call.bring(state_->recent, launch), axis), joined.cut(0, old), launch);
      transfer(fresh, joined.cut(old, joined.length), launch);
      run_fir(fir, {joined, Lines::of(target, axis), first, before - old}, launch);

      const Index kept = kept_samples(fir.ratio, taken);
      recent =
          Array::empty(with_extent(block.shape(), axis, kept), dtype, launch.device, launch.stream);
      transfer(joined.cut(joined.length - kept, joined.length), Lines::of(recent, axis), launch);
      recent = call.send_home(recent, launch);
    });
    state_ = {recent, taken};
    return result;
  });
}

Array Resampler::flush(const Execution& execution) {
  return named("Resampler", [&] {
    if (!state_) return Array::empty({0}, DType::float64);
    const auto& [recent, taken] = *state_;
    recent.share_with(execution.stream);
    const int axis = resolve_axis(axis_, recent.rank());
    const RateChange change = prepared_->for_channels(without_axis(recent.shape(), axis));
    const Fir fir = change.fir();
    const Index first = completed(fir.ratio, taken);
    const Index first_sample = taken - recent.shape()[axis];
    const Shape shape = with_extent(recent.shape(), axis, change.result_count(taken) - first);
    Array result =
        Call(recent, execution)
            .run(fir_recipe(fir, shape, recent.dtype()),
                 [&](const View& source, const MutableView& target, const Launch& launch) {
                   run_fir(fir,
                           {Lines::of(source, axis), Lines::of(target, axis), first, first_sample},
                           launch);
                 });
    reset();
    return result;
  });
}

void Resampler::reset() { state_.reset(); }

std::optional<Resampler::State> Resampler::state() const {
  if (!state_) return std::nullopt;
  return State{copy_to(state_->recent, Device::cpu(), state_->recent.stream()), state_->taken};
}

void Resampler::restore(const State& state) {
  named("Resampler", [&] {
    const Array& recent = state.recent;
    const Index kept = kept_samples(prepared_->fir().ratio, state.taken);
    if (recent.shape()[resolve_axis(axis_, recent.rank())] != kept ||
        recent.dtype() != prepared_->result_type(recent.dtype())) {
      fail(ErrorKind::value,
           "the state has {} samples of shape {} after {}; this resampler keeps {} floats",
           name(recent.dtype()), recent.shape().str(), state.taken, kept);
    }
    state_ = {copy_to(recent, Device::cpu(), recent.stream()), state.taken};
  });
}

}  // namespace abreast::signal
