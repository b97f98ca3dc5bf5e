#include "bindings/array.hpp"

#include <fmt/format.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <optional>
#include <utility>

#include "bindings/call.hpp"
#include "bindings/dlpack.hpp"
#include "bindings/function.hpp"
#include "bindings/module.hpp"

namespace abreast::python {
namespace {

using IntPair = std::pair<int, int>;

nb::object numpy_dtype(nb::handle description) {
  return nb::module_::import_("numpy").attr("dtype")(description);
}

Array copy_of(const Array& array, Device device) {
  Array copy;
  without_gil([&] { copy = copy_to(array, device, array.stream()); });
  return copy;
}

nb::object on_host(const PythonArray& self) {
  return to_numpy(self.array.device().is_gpu() ? copy_of(self.array, Device::cpu()) : self.array);
}

nb::object array_protocol(const PythonArray& self, nb::handle dtype, std::optional<bool> copy) {
  const bool is_gpu = self.array.device().is_gpu();
  if (is_gpu && copy == false) {
    throw nb::value_error("Array.__array__: copy is False; an array on a GPU needs a copy");
  }
  const nb::object shared = on_host(self);
  nb::object result = shared.attr("astype")(dtype.is_none() ? shared.attr("dtype") : dtype,
                                            nb::arg("copy") = copy == true && !is_gpu);
  if (copy == false && !result.is(shared)) {
    throw nb::value_error("Array.__array__: copy is False; another dtype needs a copy");
  }
  return result;
}

IntPair dlpack_device(const PythonArray& self) {
  const nb::dlpack::device device = dlpack::device_of(self.array);
  return {device.device_type, device.device_id};
}

nb::object dlpack_capsule(const PythonArray& self, std::optional<std::int64_t> stream,
                          std::optional<IntPair> max_version, std::optional<IntPair> dl_device,
                          std::optional<bool> copy) {
  constexpr std::int64_t no_ordering = -1;
  const bool to_host = dl_device == IntPair{nb::device::cpu::value, 0};
  if (dl_device && !to_host && dl_device != dlpack_device(self)) {
    throw nb::buffer_error("Array.__dlpack__: dl_device must be the array's device or the CPU");
  }
  if (stream && *stream < no_ordering) {
    throw nb::value_error("Array.__dlpack__: stream must be None, -1 or a stream's address");
  }
  const Device device = to_host ? Device::cpu() : self.array.device();
  const bool copies = copy == true || device != self.array.device();
  if (copies && copy == false) {
    throw nb::buffer_error("Array.__dlpack__: copy is False; the CPU needs a copy of GPU data");
  }

  const Array array = copies ? copy_of(self.array, device) : self.array;
  if (stream != no_ordering) array.share_with(stream_at(stream.value_or(0)));
  return dlpack::capsule(array, max_version && max_version->first >= 1,
                         copies ? dlpack::VersionedTensor::copied : 0);
}

nb::object asarray(const Arguments& arguments) {
  const Argument source = arguments[0];
  const bool is_array = framework_of(source.value) != nullptr;
  nb::object array = is_array ? nb::borrow(source.value) : list_to_numpy({source});
  Call call(arguments[2]);
  const View view = call.borrow({source.with(array)});

  Device device = arguments[1].device_or_auto();
  const bool any_gpu = device.index() == Device::any_index && device.kind() == view.device().kind();
  if (device.kind() == DeviceKind::automatic || any_gpu) device = view.device();
  if (nb::isinstance<PythonArray>(array) && device == view.device() && !arguments[2].given()) {
    return array;
  }
  Array copy;
  call.run({}, [&](const Execution& execution) { copy = copy_to(view, device, execution.stream); });
  return nb::cast(PythonArray{copy, call.stream().owner});
}

nb::object pinned_empty(const Arguments& arguments) {
  constexpr std::string_view allowed_shape = "an integer or a tuple of integers";
  const Argument extents = arguments[0];
  const nb::object items = extents.items();
  Shape shape;
  for (const nb::handle extent : items.is_valid() ? items : nb::make_tuple(extents.value)) {
    shape.push_back(extents.with(extent).to_int64(allowed_shape));
  }
  const std::optional<DType> dtype = find_dtype(numpy_dtype(arguments[1].value));
  if (!dtype) arguments[1].refuse(ErrorKind::type, any_dtype);
  Array array;
  without_gil([&] { array = Array::pinned_empty(shape, *dtype); });
  return to_numpy(array);
}

nb::tuple reduce(const PythonArray& self) {
  return nb::make_tuple(nb::module_::import_("abreast._native").attr("asarray"),
                        nb::make_tuple(on_host(self), self.array.device().str()));
}

void bind_class(nb::module_& module) {
  nb::class_<PythonArray>(module, "Array",
                          "An array that Abreast owns, on the CPU or a GPU. Made by `asarray`.")
      .def_prop_ro(
          "shape",
          [](const PythonArray& self) {
            nb::list extents;
            for (const std::int64_t extent : self.array.shape()) extents.append(extent);
            return nb::tuple(extents);
          },
          nb::sig("def shape(self) -> tuple[int, ...]"))
      .def_prop_ro(
          "dtype",
          [](const PythonArray& self) { return numpy_dtype(nb::cast(name(self.array.dtype()))); },
          nb::sig("def dtype(self) -> numpy.dtype[typing.Any]"))
      .def_prop_ro(
          "device", [](const PythonArray& self) { return self.array.device().str(); },
          "'cpu' or 'cuda:N'.")
      .def_prop_ro(
          "stream",
          [](const PythonArray& self) {
            return reinterpret_cast<std::uintptr_t>(self.array.stream().handle);
          },
          "The address of the CUDA stream that the array was made on; 0 is the default stream.")
      .def("__array__", array_protocol, nb::arg("dtype") = nb::none(), nb::arg("copy") = nb::none(),
           nb::sig("def __array__(self, dtype: numpy.typing.DTypeLike | None = None, "
                   "copy: bool | None = None) -> numpy.typing.NDArray[typing.Any]"))
      .def("numpy", on_host, nb::sig("def numpy(self) -> numpy.typing.NDArray[typing.Any]"),
           "A view of an array on the CPU; a copy of one on a GPU, which waits for its stream.")
      .def("__dlpack__", dlpack_capsule, nb::kw_only(), nb::arg("stream") = nb::none(),
           nb::arg("max_version") = nb::none(), nb::arg("dl_device") = nb::none(),
           nb::arg("copy") = nb::none(),
           nb::sig("def __dlpack__(self, *, stream: int | None = None, "
                   "max_version: tuple[int, int] | None = None, "
                   "dl_device: tuple[int, int] | None = None, copy: bool | None = None) "
                   "-> typing.Any"))
      .def("__dlpack_device__", dlpack_device)
      .def("__reduce__", reduce, nb::sig("def __reduce__(self) -> tuple[typing.Any, ...]"))
      .def("__repr__", [](const PythonArray& self) {
        return fmt::format("abreast.Array(shape={}, dtype={}, device='{}')",
                           self.array.shape().str(), name(self.array.dtype()),
                           self.array.device().str());
      });
}

}  // namespace

void bind_array(nb::module_ module) {
  bind_class(module);
  def_function(module,
               {"asarray",
                {{"array", "abreast.typing.ArrayLike"},
                 {"device", "abreast.typing.DeviceLike", "None"},
                 stream_parameter()},
                "Array"},
               "A copy of `array` on `device`, by default where it is now, made on `stream`.\n\n"
               "An `Array` that is already there is returned itself, unless `stream` is given.",
               asarray);
  def_function(module,
               {"pinned_empty",
                {{"shape", "abreast.typing.IntegerPerAxis"}, {"dtype", "numpy.typing.DTypeLike"}},
                "numpy.typing.NDArray[typing.Any]"},
               "A NumPy array, not initialised, that a GPU copies at full speed.\n\n"
               "Starts CUDA. Without a GPU it is ordinary memory.",
               pinned_empty);
}

}  // namespace abreast::python
