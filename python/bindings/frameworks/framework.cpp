#include "bindings/frameworks/framework.hpp"

#include <fmt/format.h>

#include <array>
#include <unordered_map>

namespace abreast::python {
namespace {

struct Known {
  const char* module;
  const char* array_class;
  std::unique_ptr<Framework> (*make)();
};

constexpr std::array known_frameworks = {
    Known{"numpy", "ndarray", make_numpy_framework}, Known{"torch", "Tensor", make_torch_framework},
    Known{"cupy", "ndarray", make_cupy_framework}, Known{"jax", "Array", make_jax_framework}};

std::unique_ptr<Framework> identify(nb::handle array) {
  // Coefficients often come as these, and the search below would double the cost of a short call.
  if (PyList_CheckExact(array.ptr()) || PyFloat_Check(array.ptr()) || PyLong_Check(array.ptr())) {
    return nullptr;
  }
  for (const Known& known : known_frameworks) {
    const nb::handle module = PyDict_GetItemString(PyImport_GetModuleDict(), known.module);
    if (!module.is_valid()) continue;
    const nb::object array_class = nb::getattr(module, known.array_class, nb::none());
    if (array_class.is_type() && nb::isinstance(array, array_class)) return known.make();
  }
  if (nb::hasattr(array, "__dlpack__") && nb::hasattr(array, "__dlpack_device__")) {
    return make_abreast_framework();
  }
  return nullptr;
}

}  // namespace

const Framework* framework_of(nb::handle array) {
  // Never destroyed: frameworks hold Python objects, and Python has ended by then.
  static auto& by_type = *new std::unordered_map<PyObject*, std::unique_ptr<Framework>>;
  const nb::handle type = array.type();
  if (const auto found = by_type.find(type.ptr()); found != by_type.end()) {
    return found->second.get();
  }
  std::unique_ptr<Framework> framework = identify(array);
  if (framework == nullptr) return nullptr;
  type.inc_ref();  // Or another type could take its address.
  return by_type.try_emplace(type.ptr(), std::move(framework)).first->second.get();
}

std::optional<DType> find_dtype(char kind, std::int64_t size) {
  for (const DType dtype : {DType::uint8, DType::float32, DType::uint16, DType::int8, DType::int16,
                            DType::uint32, DType::int32, DType::uint64, DType::int64,
                            DType::float64, DType::complex64, DType::complex128}) {
    if (size_of(dtype) == size && name(dtype).front() == kind) return dtype;
  }
  return std::nullopt;
}

std::optional<DType> find_dtype(nb::handle numpy_dtype) {
  if (!nb::cast<bool>(numpy_dtype.attr("isnative"))) return std::nullopt;
  return find_dtype(nb::cast<char>(numpy_dtype.attr("kind")),
                    nb::cast<std::int64_t>(numpy_dtype.attr("itemsize")));
}

bool ArrayArgument::is_to_be_widened() const {
  if (access != Access::samples) return false;
  const nb::object dtype = value.attr("dtype");
  return std::string_view(nb::str(dtype).c_str()).ends_with("float16");
}

void ArrayArgument::check_rank(std::int64_t rank) const {
  if (rank >= 0 && rank <= Shape::max_rank) return;
  fail(ErrorKind::value,
       fmt::format("{} has {} axes; an array may have at most {}", name, rank, Shape::max_rank));
}

void ArrayArgument::check_writable(bool writable) const {
  if (writable || access != Access::write) return;
  fail(ErrorKind::value, fmt::format("{} is read-only; it must be writable", name));
}

void ArrayArgument::refuse_dtype(std::string_view dtype) const {
  fail(ErrorKind::type, fmt::format("{} has type {}; it must be {}", name, dtype, allowed_dtypes));
}

}  // namespace abreast::python
