#include "signal/zero_phase.hpp"

#include "abreast/signal/design.hpp"
#include "core/fail.hpp"
#include "core/target.hpp"
#include "signal/shapes.hpp"
#include "signal/transfer.hpp"
#include "signal/types.hpp"

namespace abreast::signal {
namespace {

/// Three times the length of the polynomials, for the filter that has the longest.
Index usual_padding(const Cascade& cascade) {
  Index longest = 0;
  for (Index filter = 0; filter < cascade.filters; ++filter) {
    const auto zeros_in = [&](int column) {
      int zeros = 0;
      for (int section = 0; section < cascade.sections; ++section) {
        const auto parts = cascade.filter(filter).subspan((6 * section + column) * cascade.parts(),
                                                          cascade.parts());
        zeros += parts.front() == 0 && parts.back() == 0 ? 1 : 0;
      }
      return zeros;
    };
    longest =
        std::max<Index>(longest, 2 * cascade.sections + 1 - std::min(zeros_in(2), zeros_in(5)));
  }
  return 3 * longest;
}

std::vector<double> steady_states_of(const Cascade& cascade) {
  const DType dtype = float_type(false, cascade.is_complex);
  const Shape shape = {cascade.sections, 6};
  std::vector<double> states;
  for (Index filter = 0; filter < cascade.filters; ++filter) {
    const Array zi =
        sosfilt_zi({cascade.filter(filter).data(), dtype, shape, contiguous_strides(shape, dtype)});
    const auto* const values = static_cast<const double*>(zi.data());
    states.insert(states.end(), values, values + zi.size() * cascade.parts());
  }
  return states;
}

}  // namespace

ZeroPhase::ZeroPhase(const LinearFilter& filter, const Shape& shape, int axis, EdgePadding padtype,
                     std::optional<Index> padlen)
    : extension_(padtype == EdgePadding::odd    ? Extension::antireflect
                 : padtype == EdgePadding::even ? Extension::reflect
                                                : Extension::edge),
      padding_(padtype == EdgePadding::none ? 0 : padlen.value_or(usual_padding(filter.cascade))) {
  if (padding_ < 0 || padding_ >= shape[axis]) {
    fail(ErrorKind::value,
         "padlen is {}; it must be 0 or more, and less than the signal's length, {}", padding_,
         shape[axis]);
  }
  Cascade spread;
  cascade_ = filter.cascade_for(without_axis(shape, axis), spread);
  if (!cascade_.is_complex) cascade_ = *steadied(cascade_);
  steady_states_ = steady_states_of(cascade_);
}

void ZeroPhase::run(const Lines& signal, const Lines& result, const Launch& launch) const {
  if (result.count == 0) return;
  const DType dtype = channel_type(result);
  with_close_samples(signal, result, dtype, launch, [&](const Lines& source, const Lines& target) {
    const double one = 1;
    const Scratch head(source, padding_, dtype, launch);
    const Scratch tail(source, padding_, dtype, launch);
    run_fir({.ratio = {}, .real_taps = {&one, 1}}, {source, head.lines(), 0, padding_, extension_},
            launch);
    run_fir({.ratio = {}, .real_taps = {&one, 1}},
            {source, tail.lines(), source.length, 0, extension_}, launch);

    const StateScratch memory[] = {{source, cascade_.sections, 2, launch},
                                   {source, cascade_.sections, 2, launch}};
    // Each part starts as the last one ended, and the first as if its first sample had lasted for
    // ever.
    const auto run_in_turn = [&](std::initializer_list<std::pair<Lines, Lines>> parts) {
      int turn = 0;
      for (const auto& part : parts) {
        const auto& [from, to] = part;
        if (from.length == 0) continue;
        const States& initial = memory[turn % 2].states();
        if (turn++ == 0) {
          dispatch(StateMapPlan{{from.cut(0, 1)},
                                initial,
                                1,
                                cascade_.sections,
                                steady_states_,
                                cascade_.is_complex},
                   launch);
        }
        const bool is_last = &part + 1 == parts.end();
        run_recursion(cascade_, {from, to, initial, is_last ? States{} : memory[turn % 2].states()},
                      launch);
      }
    };
    run_in_turn({{head.lines(), head.lines()}, {source, target}, {tail.lines(), tail.lines()}});
    run_in_turn({{tail.lines().reversed(), tail.lines().reversed()},
                 {target.reversed(), target.reversed()}});
  });
}

Array sosfiltfilt(const View& x, const SosfiltfiltOptions& options, const Execution& execution) {
  return named("sosfiltfilt", [&] {
    const LinearFilter filter = LinearFilter::from_sections(options.sos, execution.stream);
    const int axis = resolve_axis(options.axis, x.rank());
    const ZeroPhase both_ways(filter, x.shape(), axis, options.padtype, options.padlen);
    Recipe recipe = filter.recipe(x.shape(), filtered_type(x.dtype(), filter.cascade.is_complex));
    recipe.cpu_ns *= 2;
    recipe.gpu_ns *= 2;
    return Call(x, execution)
        .run(recipe, [&](const View& source, const MutableView& target, const Launch& launch) {
          both_ways.run(Lines::of(source, axis), Lines::of(target, axis), launch);
        });
  });
}

}  // namespace abreast::signal
