#include "signal/call.hpp"

#include "core/outputs.hpp"
#include "core/placement.hpp"
#include "core/views.hpp"
#include "signal/transfer.hpp"
#include "signal/types.hpp"

namespace abreast::signal {
namespace {

bool is_aligned(const View& view) {
  auto offsets = reinterpret_cast<std::intptr_t>(view.data());
  for (const Index stride : view.strides()) offsets |= stride;
  return offsets % size_of(part_type(view.dtype())) == 0;
}

bool are_same(const View& a, const View& b) {
  return a.data() == b.data() && a.dtype() == b.dtype() && a.shape() == b.shape() &&
         a.strides() == b.strides();
}

}  // namespace

Array Call::bring(const View& view, const Launch& launch) const {
  if (view.device() == launch.device && is_aligned(view)) return borrowed(view);
  // The caller's stream belongs to the signal's GPU, or if it has none to the launch's.
  const bool owns_stream = view.device() == signal_.device() || !signal_.device().is_gpu();
  return copy_to(
      view, launch.device,
      view.device().is_gpu() ? (owns_stream ? execution_.stream : Stream{}) : launch.stream);
}

Array Call::send_home(const Array& result, const Launch& launch) const {
  if (result.device() == signal_.device()) return result;
  const Array on_host =
      result.device().is_gpu() ? copy_to(result, Device::cpu(), launch.stream) : result;
  return signal_.device().is_gpu() ? copy_to(on_host, signal_.device(), execution_.stream)
                                   : on_host;
}

Array Call::run(const Recipe& recipe,
                FunctionRef<void(const View&, const MutableView&, const Launch&)> compute) const {
  const Device home = signal_.device();
  check_output_count(execution_.out, 1);
  const Array result = prepare_output(execution_, 0, recipe.shape, recipe.dtype, "signal", home);
  const auto bytes = static_cast<double>(signal_.bytes() + result.bytes());
  const Device device =
      choose_device(execution_.device, home, {recipe.cpu_ns, recipe.gpu_ns, bytes});
  const bool clashes =
      (may_overlap(signal_, result) && !(recipe.works_in_place && are_same(signal_, result))) ||
      (recipe.other_input != nullptr && may_overlap(*recipe.other_input, result));

  Interruption interruption(execution_);
  run_or_fall_back(execution_.device, home, device, [&](Device chosen) {
    const bool keeps_stream = chosen == home || !home.is_gpu();
    const Launch launch{chosen, keeps_stream ? execution_.stream : Stream{}, &interruption};
    const Array source = bring(signal_, launch);
    if (chosen == home && !clashes && is_aligned(result)) return compute(source, result, launch);
    const Array made = Array::empty(recipe.shape, recipe.dtype, chosen, launch.stream);
    compute(source, made, launch);
    copy(keeps_stream ? made : send_home(made, launch), result, execution_.stream);
  });
  return result;
}

}  // namespace abreast::signal
