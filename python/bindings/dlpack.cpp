#include "bindings/dlpack.hpp"

#include <fmt/format.h>

#include <climits>
#include <string>

namespace abreast::python::dlpack {
namespace {

using nb::dlpack::dtype_code;

/// A managed tensor, with everything that it points to.
template <class Managed>
struct Loan {
  Managed managed;
  Array array;
  Shape shape;
  Extents element_strides;
};

nb::dlpack::dtype to_dlpack(DType dtype) {
  const char kind = name(dtype).front();
  const dtype_code code = kind == 'f'   ? dtype_code::Float
                          : kind == 'c' ? dtype_code::Complex
                          : kind == 'u' ? dtype_code::UInt
                                        : dtype_code::Int;
  return {static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(size_of(dtype) * CHAR_BIT), 1};
}

std::string type_name(nb::dlpack::dtype dtype) {
  const std::string size =
      dtype.lanes == 1 ? std::to_string(dtype.bits) : fmt::format("{}x{}", dtype.bits, dtype.lanes);
  switch (static_cast<dtype_code>(dtype.code)) {
    case dtype_code::Bool: return "bool";
    case dtype_code::Int: return "int" + size;
    case dtype_code::UInt: return "uint" + size;
    case dtype_code::Bfloat: return "bfloat" + size;
    case dtype_code::Complex: return "complex" + size;
    default: return "float" + size;
  }
}

DType from_dlpack(nb::dlpack::dtype dtype, const ArrayArgument& argument) {
  const bool is_bool = static_cast<dtype_code>(dtype.code) == dtype_code::Bool;
  if (is_bool && argument.only_values_matter()) {
    dtype.code = static_cast<std::uint8_t>(dtype_code::UInt);
  }
  constexpr std::string_view kinds = "iuf--c";  // By DLPack's code.
  if (dtype.code < kinds.size() && dtype.lanes == 1 && dtype.bits % CHAR_BIT == 0) {
    if (const auto found = find_dtype(kinds[dtype.code], dtype.bits / CHAR_BIT)) return *found;
  }
  argument.refuse_dtype(type_name(dtype));
}

Device from_dlpack(nb::dlpack::device device, const ArrayArgument& argument) {
  switch (device.device_type) {
    case nb::device::cpu::value:
    case nb::device::cuda_host::value: return Device::cpu();
    case nb::device::cuda::value:
    case nb::device::cuda_managed::value: return Device::cuda(device.device_id);
    default:
      argument.fail(ErrorKind::value,
                    fmt::format("{} is on a device of DLPack type {}; it must be on the CPU or a "
                                "CUDA GPU",
                                argument.name, device.device_type));
  }
}

template <class Managed>
Managed* make_loan(const Array& array) {
  auto loan = std::make_unique<Loan<Managed>>();
  loan->array = array;
  loan->shape = array.shape();
  for (const std::int64_t stride : array.strides()) {
    loan->element_strides.push_back(stride / size_of(array.dtype()));
  }
  loan->managed.tensor = {.data = array.data(),
                          .device = device_of(array),
                          .ndim = array.rank(),
                          .dtype = to_dlpack(array.dtype()),
                          .shape = &loan->shape[0],
                          .strides = &loan->element_strides[0]};
  loan->managed.context = loan.get();
  loan->managed.deleter = [](Managed* managed) {
    const std::unique_ptr<Loan<Managed>> ended(static_cast<Loan<Managed>*>(managed->context));
  };
  return &loan.release()->managed;
}

/// The tensor in a capsule of this kind that no consumer has taken, or null.
template <class Managed>
Managed* tensor_in(PyObject* object) {
  if (PyCapsule_IsValid(object, Managed::capsule_name) == 0) return nullptr;
  return static_cast<Managed*>(PyCapsule_GetPointer(object, Managed::capsule_name));
}

template <class Managed>
nb::object make_capsule(Managed* managed) {
  PyObject* object = PyCapsule_New(managed, Managed::capsule_name, [](PyObject* self) {
    if (auto* unclaimed = tensor_in<Managed>(self)) unclaimed->deleter(unclaimed);
  });
  if (object == nullptr) managed->deleter(managed);
  return checked(object);
}

nb::object request_capsule(nb::handle array, Device device) {
  constexpr int default_stream = 1;
  const nb::object stream = device.is_gpu() ? nb::object(nb::int_(default_stream)) : nb::none();
  const nb::object request = array.attr("__dlpack__");
  try {
    return request(nb::arg("stream") = stream,
                   nb::arg("max_version") = nb::make_tuple(Version{}.major, Version{}.minor));
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_TypeError)) throw;
  }
  // Producers from before version 1 do not know max_version.
  return device.is_gpu() ? request(nb::arg("stream") = stream) : request();
}

}  // namespace

nb::dlpack::device device_of(const Array& array) {
  switch (array.device().kind()) {
    case DeviceKind::cpu: return {nb::device::cpu::value, 0};
    case DeviceKind::cuda: return {nb::device::cuda::value, array.device().index()};
    default:
      throw nb::buffer_error(
          fmt::format("DLPack cannot describe an array on {}", array.device().str()).c_str());
  }
}

VersionedTensor* lend(const Array& array) { return make_loan<VersionedTensor>(array); }

nb::object capsule(const Array& array, bool versioned, std::uint64_t flags) {
  if (!versioned) return make_capsule(make_loan<LegacyTensor>(array));
  VersionedTensor* managed = lend(array);
  managed->flags = flags;
  return make_capsule(managed);
}

MutableView view_of(const Tensor& tensor, const ArrayArgument& argument) {
  const Device device = from_dlpack(tensor.device, argument);
  const DType dtype = from_dlpack(tensor.dtype, argument);
  argument.check_rank(tensor.ndim);
  const Shape shape(std::span<const std::int64_t>(tensor.shape, tensor.ndim));
  Strides strides = contiguous_strides(shape, dtype);
  if (tensor.strides != nullptr) {
    for (int axis = 0; axis < tensor.ndim; ++axis) {
      strides[axis] = tensor.strides[axis] * size_of(dtype);
    }
  }
  if (tensor.data == nullptr && std::ranges::find(shape, 0) == shape.end()) {
    argument.refuse(ErrorKind::value, "an array that holds data");
  }
  return {static_cast<std::byte*>(tensor.data) + tensor.byte_offset, dtype, shape, strides, device};
}

Borrowed borrow(const ArrayArgument& argument) {
  const nb::object place = argument.value.attr("__dlpack_device__")();
  const Device device = from_dlpack(
      nb::dlpack::device{argument.with(place[0]).to_int(), argument.with(place[1]).to_int()},
      argument);

  // The capsule is never marked as taken, so it frees the tensor itself.
  const nb::object owner = request_capsule(argument.value, device);
  if (const auto* legacy = tensor_in<LegacyTensor>(owner.ptr())) {
    return {.view = view_of(legacy->tensor, argument), .owner = owner, .follows_stream = false};
  }
  const auto* versioned = tensor_in<VersionedTensor>(owner.ptr());
  if (versioned == nullptr || versioned->version.major != Version{}.major) {
    argument.refuse(ErrorKind::type, "an array that gives version 0 or 1 of DLPack");
  }
  argument.check_writable(
      (versioned->flags & (VersionedTensor::read_only | VersionedTensor::copied)) == 0);
  return {.view = view_of(versioned->tensor, argument), .owner = owner, .follows_stream = false};
}

}  // namespace abreast::python::dlpack
