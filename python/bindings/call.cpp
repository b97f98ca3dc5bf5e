#include "bindings/call.hpp"

#include <exception>

#include "bindings/gil.hpp"
#include "core/gpu/runtime.hpp"

namespace abreast::python {

Call::Call(const Argument& stream) : stream_is_given_(stream.given()) {
  if (stream_is_given_) stream_ = {stream.to_stream(), nb::borrow(stream.value)};
  constexpr int usual_count = 5;  // A signal, two polynomials, a state and `out`.
  arrays_.reserve(usual_count);
}

Call Call::on_default_stream() {
  Call call(Argument{});
  call.stream_is_given_ = true;
  return call;
}

MutableView Call::borrow(const ArrayArgument& argument) {
  const Framework* framework = framework_of(argument.value);
  if (framework == nullptr) {
    if (!argument.only_values_matter()) {
      argument.refuse(ErrorKind::type, "a NumPy array, or an array with DLPack");
    }
    const nb::object array = list_to_numpy(argument);
    return borrow({argument.with(array), argument.access, argument.allowed_dtypes});
  }
  const Borrowed& array = arrays_.emplace_back(framework->borrow(argument));
  if (argument.access == Access::numbers && is_complex(array.view.dtype())) {
    argument.refuse_dtype(name(array.view.dtype()));
  }
  if (framework_ == nullptr) {
    framework_ = framework;
    if (!stream_is_given_ && array.view.device().is_gpu()) stream_ = array.home;
  }
  return array.view;
}

Outputs Call::borrow_outputs(const Argument& out, int count) {
  constexpr std::string_view allowed_dtypes = "the type of the result, in native byte order";
  const auto borrow_one = [&](nb::handle array) {
    return borrow({out.with(array), Access::write, allowed_dtypes});
  };
  if (!out.given()) return {};
  if (count == 1) return borrow_one(out.value);
  const bool is_list = nb::isinstance<nb::tuple>(out.value) || nb::isinstance<nb::list>(out.value);
  if (!is_list || nb::len(out.value) != 2) out.refuse(ErrorKind::type, "a pair of arrays");
  return {borrow_one(out.value[0]), borrow_one(out.value[1])};
}

void Call::run(Execution execution, FunctionRef<void(const Execution&)> work) const {
  std::exception_ptr failure;
  bool interrupted = false;
  {
    GilRelease gil;
    execution.stream = stream_.stream;
    execution.interrupted = [&] { return interrupted = gil.check_signals(); };
    wait_for_arrays();
    try {
      work(execution);
    } catch (...) {
      failure = std::current_exception();
    }
    make_arrays_wait();  // Work that failed may still have queued some kernels.
  }
  if (interrupted) throw nb::python_error();
  if (failure) std::rethrow_exception(failure);
}

nb::object Call::wrap(const Array& result) const {
  return framework_->wrap(result, stream_, arrays_.front().home.stream);
}

bool Call::is_on_stream_device(const Borrowed& array) const {
  const Device device = array.view.device();
  return device.is_gpu() && device == arrays_.front().view.device();
}

void Call::wait_for_arrays() const {
  for (const Borrowed& array : arrays_) {
    if (!is_on_stream_device(array)) {
      // The library waits for its own copies between devices, so this is all that is needed.
      synchronize(array.view.device(), array.home.stream);
    } else if (array.home.stream != stream_.stream) {
      gpu::runtime(array.view.device()).order_after(stream_.stream, array.home.stream);
    }
  }
}

void Call::make_arrays_wait() const {
  for (const Borrowed& array : arrays_) {
    if (!is_on_stream_device(array)) continue;
    if (!array.follows_stream) {
      synchronize(array.view.device(), stream_.stream);
    } else if (array.home.stream != stream_.stream) {
      gpu::runtime(array.view.device()).order_after(array.home.stream, stream_.stream);
    }
  }
}

void without_gil(FunctionRef<void()> work) {
  const GilRelease gil;
  work();
}

}  // namespace abreast::python
