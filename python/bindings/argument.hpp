#pragma once

#include <nanobind/nanobind.h>

#include <cstdint>
#include <filesystem>
#include <string_view>

#include "abreast/core.hpp"

namespace abreast::python {

namespace nb = nanobind;

/// A value from Python, with the names that an error about it needs.
struct Argument {
  std::string_view function;
  std::string_view name;
  nb::handle value;  ///< Null if it was left out, or was None where that is the default.

  bool given() const { return value.is_valid(); }
  /// `part` stands for this argument, or for one of its items.
  Argument with(nb::handle part) const { return {function, name, part}; }

  int to_int(std::string_view allowed = "an integer") const;
  std::int64_t to_int64(std::string_view allowed = "an integer") const;
  double to_double(std::string_view allowed = "a number") const;
  bool to_bool() const;
  /// Lives as long as `value`.
  std::string_view to_text() const;
  std::filesystem::path to_path() const;
  Device to_device() const;
  Stream to_stream() const;

  // For an argument that may be left out.
  int int_or(int fallback) const { return given() ? to_int() : fallback; }
  double double_or(double fallback) const { return given() ? to_double() : fallback; }
  bool bool_or(bool fallback) const { return given() ? to_bool() : fallback; }
  Device device_or_auto() const { return given() ? to_device() : Device(); }

  /// The items of a tuple, a list or an array; null for a single value.
  nb::object items() const;
  /// The same, if there are just `count`.
  nb::object items(std::size_t count, std::string_view allowed) const;

  /// Calls one of the library's parsers, whose errors do not know the function's name.
  template <class Parser>
  auto parse(Parser parser) const {
    const std::string_view text = to_text();
    try {
      return parser(text);
    } catch (const Error& error) {
      fail(error.kind(), error.what());
    }
  }

  /// Throws "<function>: <name> is <value>; it must be <allowed>".
  [[noreturn]] void refuse(ErrorKind kind, std::string_view allowed) const;
  /// Throws "<function>: <message>".
  [[noreturn]] void fail(ErrorKind kind, std::string_view message) const;
};

/// Takes the result of a call to Python's C API, and throws the error if there is none.
inline nb::object checked(PyObject* result) {
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

/// The stream for an integer of DLPack or of `__cuda_stream__`.
Stream stream_at(std::uintptr_t address);

}  // namespace abreast::python
