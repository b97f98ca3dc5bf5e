#include "bindings/argument.hpp"

#include <fmt/format.h>

#include <string>
#include <utility>

namespace abreast::python {
namespace {

/// A short value as Python shows it; otherwise its type.
std::string describe(nb::handle value) {
  constexpr std::size_t longest = 40;
  if (!nb::hasattr(value, "__dlpack__")) {
    std::string text = nb::repr(value).c_str();
    if (text.size() <= longest && text.find_first_of("<\n") == std::string::npos) return text;
  }
  return fmt::format("of type {}", nb::inst_name(value).c_str());
}

/// Replaces the error of a failed conversion with one that names the argument.
[[noreturn]] void refuse_conversion(const Argument& argument, std::string_view allowed) {
  if (PyErr_ExceptionMatches(PyExc_Exception) == 0) throw nb::python_error();
  const bool is_type_error = PyErr_ExceptionMatches(PyExc_TypeError) != 0;
  const bool is_too_large = PyErr_ExceptionMatches(PyExc_OverflowError) != 0;
  PyErr_Clear();
  if (is_too_large) argument.refuse(ErrorKind::value, "nearer to 0");
  argument.refuse(is_type_error ? ErrorKind::type : ErrorKind::value, allowed);
}

/// The library's name for a device object of some framework, or null.
nb::object name_of_device(nb::handle device) {
  if (nb::isinstance<DeviceInfo>(device)) return device.attr("device");
  if (nb::hasattr(device, "type") && nb::hasattr(device, "index")) {  // PyTorch
    return device.attr("type").equal(nb::str("cpu")) ? nb::str("cpu") : nb::str(device);
  }
  if (nb::hasattr(device, "local_hardware_id")) {  // JAX
    if (!device.attr("platform").equal(nb::str("gpu"))) return device.attr("platform");
    return nb::str("cuda:{}").format(device.attr("local_hardware_id"));
  }
  if (nb::hasattr(device, "id") && nb::hasattr(device, "use")) {  // CuPy
    return nb::str("cuda:{}").format(device.attr("id"));
  }
  return {};
}

}  // namespace

std::int64_t Argument::to_int64(std::string_view allowed) const {
  if (PyBool_Check(value.ptr())) refuse(ErrorKind::type, allowed);
  const std::int64_t number = PyLong_AsLongLong(value.ptr());
  if (number == -1 && PyErr_Occurred() != nullptr) refuse_conversion(*this, allowed);
  return number;
}

int Argument::to_int(std::string_view allowed) const {
  const std::int64_t number = to_int64(allowed);
  if (!std::in_range<int>(number)) refuse(ErrorKind::value, "nearer to 0");
  return static_cast<int>(number);
}

double Argument::to_double(std::string_view allowed) const {
  const double number = PyFloat_AsDouble(value.ptr());
  if (number == -1 && PyErr_Occurred() != nullptr) refuse_conversion(*this, allowed);
  return number;
}

bool Argument::to_bool() const {
  const int truth = PyObject_IsTrue(value.ptr());
  if (truth < 0) refuse_conversion(*this, "True or False");
  return truth != 0;
}

std::string_view Argument::to_text() const {
  Py_ssize_t size = 0;
  const char* text = PyUnicode_AsUTF8AndSize(value.ptr(), &size);
  if (text == nullptr) refuse_conversion(*this, "a string");
  return {text, static_cast<std::size_t>(size)};
}

std::filesystem::path Argument::to_path() const {
  PyObject* encoded = nullptr;
  if (PyUnicode_FSConverter(value.ptr(), static_cast<void*>(&encoded)) == 0) {
    refuse_conversion(*this, "a str, bytes or os.PathLike with no null character");
  }
  return nb::steal<nb::bytes>(encoded).c_str();
}

Device Argument::to_device() const {
  if (nb::isinstance<nb::str>(value)) {
    return parse([](std::string_view text) { return Device(text); });
  }
  const bool is_list = nb::isinstance<nb::list>(value) || nb::isinstance<nb::tuple>(value);
  if (is_list && nb::len(value) != 1) {
    refuse(ErrorKind::value, "one device, as this operation cannot share work among several");
  }
  const nb::object only = is_list ? nb::object(value[0]) : nb::borrow(value);
  const nb::object text = nb::isinstance<nb::str>(only) ? only : name_of_device(only);
  if (!text.is_valid()) {
    refuse(ErrorKind::type, "'auto', 'cpu', 'cuda', 'cuda:N', or a device of PyTorch, CuPy or JAX");
  }
  return with(text).to_device();
}

Stream Argument::to_stream() const {
  constexpr std::string_view allowed = "a CUDA stream or its address";
  nb::object address = nb::borrow(value);
  if (nb::hasattr(value, "__cuda_stream__")) {
    const nb::object protocol = value.attr("__cuda_stream__");
    address = (PyCallable_Check(protocol.ptr()) != 0 ? protocol() : protocol)[1];
  } else if (nb::hasattr(value, "cuda_stream")) {  // PyTorch, before it had the protocol
    address = value.attr("cuda_stream");
  } else if (nb::hasattr(value, "ptr") && nb::hasattr(value, "wait_event")) {  // CuPy, likewise
    address = value.attr("ptr");
  }
  const std::int64_t number = with(address).to_int64(allowed);
  if (number < 0) refuse(ErrorKind::value, allowed);
  return stream_at(static_cast<std::uintptr_t>(number));
}

nb::object Argument::items() const {
  PyObject* object = value.ptr();
  if (PySequence_Check(object) == 0 || PyUnicode_Check(object) || PyBytes_Check(object)) return {};
  if (PySequence_Size(object) < 0) {  // An array with no axes.
    PyErr_Clear();
    return {};
  }
  return checked(PySequence_Tuple(object));
}

nb::object Argument::items(std::size_t count, std::string_view allowed) const {
  nb::object found = items();
  if (!found.is_valid()) refuse(ErrorKind::type, allowed);
  if (nb::len(found) != count) refuse(ErrorKind::value, allowed);
  return found;
}

void Argument::refuse(ErrorKind kind, std::string_view allowed) const {
  fail(kind, fmt::format("{} is {}; it must be {}", name, describe(value), allowed));
}

void Argument::fail(ErrorKind kind, std::string_view message) const {
  throw Error(kind, fmt::format("{}: {}", function, message));
}

Stream stream_at(std::uintptr_t address) {
  // 1 is another name for the default stream. 2 names a different stream in each thread, which the
  // pool could not tell apart; the default stream is ordered with all of them.
  constexpr std::uintptr_t per_thread_stream = 2;
  if (address <= per_thread_stream) return {};
  return {reinterpret_cast<void*>(address)};
}

}  // namespace abreast::python
