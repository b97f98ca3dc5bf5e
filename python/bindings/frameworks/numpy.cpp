// NumPy arrays come through the buffer protocol: unlike DLPack, it counts strides in bytes.
#include <nanobind/ndarray.h>

#include <array>
#include <cstddef>

#include "bindings/dlpack.hpp"
#include "bindings/frameworks/framework.hpp"

namespace abreast::python {
namespace {

/// The type for a format of Python's `struct` module, if it is one number in native byte order.
std::optional<DType> dtype_for_format(std::string_view format, std::int64_t size) {
  // Unaligned arrays carry one of these prefixes.
  if (format.starts_with('=') || format.starts_with('<')) format.remove_prefix(1);
  if (format == "Zf" || format == "Zd") return find_dtype('c', size);
  if (format.size() != 1) return std::nullopt;
  const auto is_among = [&](std::string_view letters) {
    return letters.find(format.front()) != std::string_view::npos;
  };
  if (is_among("BHILQ")) return find_dtype('u', size);
  if (is_among("fd")) return find_dtype('f', size);
  if (is_among("bhilq")) return find_dtype('i', size);
  return std::nullopt;
}

/// Nothing if the library has no such element type.
std::optional<MutableView> view_of(nb::handle array, const ArrayArgument& argument) {
  Py_buffer buffer;
  if (PyObject_GetBuffer(array.ptr(), &buffer, PyBUF_RECORDS_RO) != 0) {  // Dates, for example.
    PyErr_Clear();
    return std::nullopt;
  }
  // The memory stays valid as long as the array does.
  const std::unique_ptr<Py_buffer, void (*)(Py_buffer*)> release(&buffer, PyBuffer_Release);
  const bool is_flags = argument.only_values_matter() && std::string_view(buffer.format) == "?";
  const std::optional<DType> dtype =
      is_flags ? DType::uint8 : dtype_for_format(buffer.format, buffer.itemsize);
  if (!dtype) return std::nullopt;
  argument.check_rank(buffer.ndim);
  argument.check_writable(buffer.readonly == 0);
  return MutableView(buffer.buf, *dtype,
                     Shape(std::span<const std::int64_t>(buffer.shape, buffer.ndim)),
                     Strides(std::span<const std::int64_t>(buffer.strides, buffer.ndim)));
}

char kind_of(nb::handle array) { return nb::cast<char>(array.attr("dtype").attr("kind")); }

bool holds_numbers(nb::handle array) {
  return std::string_view("biufc").find(kind_of(array)) != std::string_view::npos;
}

/// For floats of a size or byte order that the library lacks.
const char* nearest_dtype(nb::handle array) {
  const int size = nb::cast<int>(array.attr("itemsize"));
  if (kind_of(array) == 'c') return size == 8 ? "complex64" : "complex128";
  return kind_of(array) == 'f' && size <= 4 ? "float32" : "float64";
}

/// The same values in a type that the library may have.
nb::object converted(const ArrayArgument& argument) {
  const nb::handle array = argument.value;
  if (argument.access == Access::write || !holds_numbers(array)) return nb::borrow(array);
  const bool is_integer = kind_of(array) == 'i' || kind_of(array) == 'u';
  if (argument.only_values_matter() && !is_integer)
    return array.attr("astype")(nearest_dtype(array));
  return array.attr("astype")(array.attr("dtype").attr("newbyteorder")("="),
                              nb::arg("copy") = false);
}

class NumPy final : public Framework {
 public:
  Borrowed borrow(const ArrayArgument& argument) const override {
    if (const auto view = view_of(argument.value, argument)) {
      return {.view = *view, .owner = nb::borrow(argument.value)};
    }
    const nb::object copy = converted(argument);
    if (const auto view = view_of(copy, argument)) return {.view = *view, .owner = copy};
    const nb::object dtype = argument.value.attr("dtype");
    argument.refuse_dtype(nb::str(dtype).c_str());
  }

  nb::object wrap(const Array& result, const OwnedStream& /*made_on*/,
                  Stream /*home*/) const override {
    return to_numpy(result);
  }
};

}  // namespace

std::unique_ptr<Framework> make_numpy_framework() { return std::make_unique<NumPy>(); }

nb::object to_numpy(const Array& array) {
  dlpack::VersionedTensor* loan = dlpack::lend(array);
  const nb::capsule owner(loan, [](void* pointer) noexcept {
    auto* ended = static_cast<dlpack::VersionedTensor*>(pointer);
    ended->deleter(ended);
  });
  std::array<std::size_t, Shape::max_rank> shape{};
  std::ranges::copy(array.shape(), shape.begin());
  return nb::ndarray<nb::numpy>(array.data(), array.rank(), shape.data(), owner,
                                loan->tensor.strides, loan->tensor.dtype)
      .cast();
}

nb::object list_to_numpy(const ArrayArgument& argument) {
  constexpr std::string_view allowed = "an array, or lists of numbers with equal lengths";
  if (argument.access != Access::samples && !argument.items().is_valid()) {
    argument.refuse(ErrorKind::type, allowed);
  }
  // Not a guarded static: importing lets other threads run, and one could then wait with the GIL.
  static nb::handle asarray;
  if (!asarray.is_valid()) {
    asarray = nb::object(nb::module_::import_("numpy").attr("asarray")).release();
  }
  nb::object array;
  try {
    array = asarray(argument.value);
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_ValueError)) throw;
    argument.refuse(ErrorKind::value, allowed);
  }
  if (!holds_numbers(array)) argument.refuse(ErrorKind::type, allowed);
  return array;
}

}  // namespace abreast::python
