#include "signal/lpc.hpp"

#include "abreast/signal/filter.hpp"
#include "core/names.hpp"
#include "core/outputs.hpp"
#include "core/placement.hpp"
#include "core/target.hpp"
#include "signal/call.hpp"
#include "signal/shapes.hpp"
#include "signal/types.hpp"

namespace abreast::signal {

LpcMethod parse_lpc_method(std::string_view name) {
  static constexpr std::string_view names[] = {"burg", "autocorrelation"};
  return parse_name<LpcMethod>("method", name, names);
}

AllPole lpc(const View& x, const LpcOptions& options, const Execution& execution) {
  return named("lpc", [&] {
    const int axis = resolve_axis(options.axis, x.rank());
    if (options.order < 1 || options.order > max_order) {
      fail(ErrorKind::value, "order is {}; allowed are 1 to {}", options.order, max_order);
    }
    if (options.order >= x.shape()[axis]) {
      fail(ErrorKind::value, "order is {}; it must be less than the {} samples along axis {}",
           options.order, x.shape()[axis], options.axis);
    }
    // The work is on the CPU, but a device that is missing is still an error.
    choose_device(execution.device, x.device(), {});
    check_output_count(execution.out, 2);
    const auto output = [&](int slot, Index length, DType dtype) {
      const Shape shape = with_axis(without_axis(x.shape(), axis), x.rank() - 1, length);
      return prepare_output(execution, slot, shape, dtype, "signal", x.device());
    };
    AllPole result = {output(0, options.order + 1, float_type(false, is_complex(x.dtype()))),
                      output(1, 1, DType::float64)};

    Interruption interruption(execution);
    const Launch launch{Device::cpu(), {}, &interruption};
    const Array frames = Call(x, execution).bring(x, launch);
    const Array a = Array::empty(result.a.shape(), result.a.dtype());
    const Array gain = Array::empty(result.gain.shape(), DType::float64);
    dispatch_to_cpu(LpcPlan{Lines::of(frames, axis), options.order, options.method, a.data(),
                            static_cast<double*>(gain.data())},
                    launch);
    copy(a, result.a, execution.stream);
    copy(gain, result.gain, execution.stream);
    return result;
  });
}

}  // namespace abreast::signal
