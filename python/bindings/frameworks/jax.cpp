#include "bindings/array.hpp"
#include "bindings/dlpack.hpp"
#include "bindings/frameworks/framework.hpp"

namespace abreast::python {
namespace {

class Jax final : public Framework {
 public:
  Borrowed borrow(const ArrayArgument& argument) const override {
    argument.check_writable(false);
    if (!nb::hasattr(argument.value, "__dlpack_device__")) {
      argument.fail(ErrorKind::type, "JAX cannot trace this call; use jax.pure_callback");
    }
    if (argument.is_to_be_widened()) {
      return borrow_copy(argument, argument.value.attr("astype")("float32"));
    }
    return dlpack::borrow(argument);
  }

  nb::object wrap(const Array& result, const OwnedStream& made_on, Stream /*home*/) const override {
    nb::object shared = from_dlpack_(PythonArray{result, made_on.owner});
    if (!result.device().is_gpu()) return shared;
    // JAX may let go of GPU memory while work on a stream that it does not reveal still reads it.
    // That is safe only for its own memory, so the result moves there.
    return shared.attr("copy")().attr("block_until_ready")();
  }

 private:
  nb::object from_dlpack_ = nb::module_::import_("jax.dlpack").attr("from_dlpack");
};

}  // namespace

std::unique_ptr<Framework> make_jax_framework() { return std::make_unique<Jax>(); }

}  // namespace abreast::python
