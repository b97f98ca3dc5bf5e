// How arrays cross to and from each library that a caller may use.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "bindings/argument.hpp"

namespace abreast::python {

enum class Access : std::uint8_t {
  read,
  write,
  /// Only the values matter, so a nested list will do, or a copy of another type. They must be
  /// real. Booleans count as uint8.
  numbers,
  /// The same, but they may be complex, and anything that NumPy makes an array of will do. 16-bit
  /// floats become float32.
  samples
};

inline constexpr std::string_view any_dtype =
    "an integer type, float32, float64, complex64 or complex128";
inline constexpr std::string_view real_dtypes = "an integer type, float32 or float64";

struct ArrayArgument : Argument {
  Access access = Access::read;
  std::string_view allowed_dtypes = any_dtype;  ///< For messages: the library does the checking.

  bool only_values_matter() const { return access == Access::numbers || access == Access::samples; }
  /// Whether these are samples in float16 or bfloat16.
  bool is_to_be_widened() const;
  void check_rank(std::int64_t rank) const;
  void check_writable(bool writable) const;
  [[noreturn]] void refuse_dtype(std::string_view dtype) const;
};

/// A stream, and the Python object that would destroy it, if there is one.
struct OwnedStream {
  Stream stream = {};
  nb::object owner = {};
};

/// A caller's array, for the length of one call.
struct Borrowed {
  MutableView view;
  nb::object owner;
  /// Where a GPU array's data is made ready, and where its framework will use it next.
  OwnedStream home = {};
  /// False if the framework may use or free the array on other streams, so that a call must wait.
  bool follows_stream = true;
};

class Framework {
 public:
  Framework() = default;
  virtual ~Framework() = default;
  Framework(const Framework&) = delete;
  Framework& operator=(const Framework&) = delete;
  Framework(Framework&&) = delete;
  Framework& operator=(Framework&&) = delete;

  virtual Borrowed borrow(const ArrayArgument& argument) const = 0;
  /// `result`, which was made on `made_on`, as an array of this framework that is usable on `home`.
  virtual nb::object wrap(const Array& result, const OwnedStream& made_on, Stream home) const = 0;

 protected:
  /// Borrows `copy` in place of the argument's own array.
  Borrowed borrow_copy(ArrayArgument argument, const nb::object& copy) const {
    argument.value = copy;
    return borrow(argument);
  }
};

/// Null if `array` is not an array. Never imports a framework.
const Framework* framework_of(nb::handle array);

std::unique_ptr<Framework> make_abreast_framework();
std::unique_ptr<Framework> make_cupy_framework();
std::unique_ptr<Framework> make_jax_framework();
std::unique_ptr<Framework> make_numpy_framework();
std::unique_ptr<Framework> make_torch_framework();

/// The type for one of NumPy's kinds ('i', 'u', 'f', 'c') and a size in bytes.
std::optional<DType> find_dtype(char kind, std::int64_t size);
/// The same for a `numpy.dtype`.
std::optional<DType> find_dtype(nb::handle numpy_dtype);

/// A NumPy array that shares a host array's memory.
nb::object to_numpy(const Array& array);
/// A nested list of numbers, or for `Access::samples` a single one, as a NumPy array.
nb::object list_to_numpy(const ArrayArgument& argument);

}  // namespace abreast::python
