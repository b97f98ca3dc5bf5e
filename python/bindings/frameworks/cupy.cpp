// A CuPy array's attributes are cheaper than its DLPack, and keep strides in bytes.
#include "bindings/dlpack.hpp"
#include "bindings/frameworks/framework.hpp"

namespace abreast::python {
namespace {

Extents to_extents(const nb::tuple& numbers, const ArrayArgument& argument) {
  argument.check_rank(static_cast<std::int64_t>(numbers.size()));
  Extents extents;
  for (const nb::handle number : numbers) extents.push_back(nb::cast<std::int64_t>(number));
  return extents;
}

class CuPy final : public Framework {
 public:
  Borrowed borrow(const ArrayArgument& argument) const override {
    const nb::handle array = argument.value;
    const nb::object type = array.attr("dtype");
    const bool is_flags = argument.only_values_matter() && nb::cast<char>(type.attr("kind")) == 'b';
    const std::optional<DType> dtype = is_flags ? DType::uint8 : find_dtype(type);
    if (!dtype) {
      if (!argument.is_to_be_widened()) argument.refuse_dtype(nb::str(type).c_str());
      return borrow_copy(argument, array.attr("astype")("float32"));
    }

    const nb::object memory = array.attr("data");
    const int index = nb::cast<int>(memory.attr("device_id"));
    const nb::object stream = current_stream_(index);
    return {.view = {PyLong_AsVoidPtr(memory.attr("ptr").ptr()), *dtype,
                     to_extents(array.attr("shape"), argument),
                     to_extents(array.attr("strides"), argument), Device::cuda(index)},
            .owner = nb::borrow(array),
            .home = {stream_at(nb::cast<std::uintptr_t>(stream.attr("ptr"))), stream}};
  }

  nb::object wrap(const Array& result, const OwnedStream& made_on, Stream home) const override {
    if (home != made_on.stream) result.share_with(home);
    return from_dlpack_(dlpack::capsule(result, /*versioned=*/false));
  }

 private:
  nb::object cupy_ = nb::module_::import_("cupy");
  nb::object current_stream_ = cupy_.attr("cuda").attr("get_current_stream");
  nb::object from_dlpack_ = cupy_.attr("from_dlpack");
};

}  // namespace

std::unique_ptr<Framework> make_cupy_framework() { return std::make_unique<CuPy>(); }

}  // namespace abreast::python
