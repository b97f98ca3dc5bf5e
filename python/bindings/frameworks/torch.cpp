// PyTorch's `__dlpack__` and `from_dlpack` are Python code and cost more than a kernel launch, so
// tensors go through DLPack's table of C functions where PyTorch has one.
#include "bindings/dlpack.hpp"
#include "bindings/frameworks/framework.hpp"

namespace abreast::python {
namespace {

/// `DLPackExchangeAPI`. Its functions return 0, or set a Python error.
struct Exchange {
  dlpack::Version version;
  const void* older;
  const void* allocate;
  const void* managed_from_object;
  int (*object_from_managed)(dlpack::VersionedTensor* taken, void** object);
  int (*tensor_from_object)(void* object, dlpack::Tensor* tensor);
  int (*current_stream)(std::int32_t device_type, std::int32_t device_id, void** stream);
};

const Exchange* find_exchange(nb::handle torch) {
  constexpr const char* capsule_name = "dlpack_exchange_api";
  const nb::object capsule =
      nb::getattr(torch.attr("Tensor"), "__dlpack_c_exchange_api__", nb::none());
  if (PyCapsule_IsValid(capsule.ptr(), capsule_name) == 0) return nullptr;
  const auto* table =
      static_cast<const Exchange*>(PyCapsule_GetPointer(capsule.ptr(), capsule_name));
  const bool usable =
      table->version.major == dlpack::Version{}.major && table->tensor_from_object != nullptr;
  return usable ? table : nullptr;
}

class Torch final : public Framework {
 public:
  Borrowed borrow(const ArrayArgument& argument) const override {
    // DLPack describes the memory alone, and would silently drop what these flags mean.
    if (nb::cast<bool>(argument.value.attr("requires_grad"))) {
      argument.refuse(ErrorKind::value, "a tensor that needs no gradient: use detach()");
    }
    if (nb::cast<bool>(argument.value.attr("is_neg")())) {
      argument.refuse(ErrorKind::value, "a tensor with no pending negation: use resolve_neg()");
    }
    if (nb::cast<bool>(argument.value.attr("is_conj")())) {
      if (argument.access == Access::write) {
        argument.refuse(ErrorKind::value, "a tensor with no pending conjugation");
      }
      return borrow_copy(argument, argument.value.attr("resolve_conj")());
    }
    if (argument.is_to_be_widened()) return borrow_copy(argument, argument.value.attr("float")());
    const MutableView view = view_of(argument);
    return {.view = view,
            .owner = nb::borrow(argument.value),
            .home = {view.device().is_gpu() ? current_stream(view.device()) : Stream{}}};
  }

  nb::object wrap(const Array& result, const OwnedStream& made_on, Stream home) const override {
    if (home != made_on.stream) result.share_with(home);
    if (exchange_ == nullptr) {
      return torch_.attr("from_dlpack")(dlpack::capsule(result, /*versioned=*/false));
    }
    void* tensor = nullptr;
    if (exchange_->object_from_managed(dlpack::lend(result), &tensor) != 0) {
      throw nb::python_error();
    }
    return checked(static_cast<PyObject*>(tensor));
  }

 private:
  MutableView view_of(const ArrayArgument& argument) const {
    if (exchange_ == nullptr) return dlpack::borrow(argument).view;
    dlpack::Tensor tensor;
    if (exchange_->tensor_from_object(argument.value.ptr(), &tensor) != 0) {
      PyErr_Clear();
      argument.refuse(ErrorKind::type, "a dense tensor of numbers on the CPU or a CUDA GPU");
    }
    return dlpack::view_of(tensor, argument);
  }

  Stream current_stream(Device device) const {
    if (exchange_ == nullptr) {
      const nb::object stream = torch_.attr("cuda").attr("current_stream")(device.index());
      return stream_at(nb::cast<std::uintptr_t>(stream.attr("cuda_stream")));
    }
    void* handle = nullptr;
    if (exchange_->current_stream(nb::device::cuda::value, device.index(), &handle) != 0) {
      throw nb::python_error();
    }
    return stream_at(reinterpret_cast<std::uintptr_t>(handle));
  }

  nb::object torch_ = nb::module_::import_("torch");
  const Exchange* exchange_ = find_exchange(torch_);
};

}  // namespace

std::unique_ptr<Framework> make_torch_framework() { return std::make_unique<Torch>(); }

}  // namespace abreast::python
