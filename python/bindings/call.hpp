#pragma once

#include <vector>

#include "bindings/frameworks/framework.hpp"
#include "core/function_ref.hpp"

namespace abreast::python {

/// One call into the library: the arrays that it borrows, its stream, and the GIL.
///
/// The first array decides the kind of the results, and the stream if none is given. The work comes
/// after what is queued on each array's own stream, and before what is queued there later, so that
/// no framework reads a result too early or reuses an input too soon.
class Call {
 public:
  explicit Call(const Argument& stream);
  /// For functions that take no stream, and read GPU arrays on the default one.
  static Call on_default_stream();

  MutableView borrow(const ArrayArgument& argument);
  /// Borrows `out`: one array, or a pair if the operation has two results.
  Outputs borrow_outputs(const Argument& out, int count);

  /// Calls `work` without the GIL. It gets `execution` with this call's stream and Ctrl-C.
  void run(Execution execution, FunctionRef<void(const Execution&)> work) const;

  /// A result, as the kind of array that came first.
  nb::object wrap(const Array& result) const;
  const Framework* framework() const { return framework_; }
  const OwnedStream& stream() const { return stream_; }

 private:
  /// Whether the array is on the GPU that the call's stream belongs to.
  bool is_on_stream_device(const Borrowed& array) const;
  void wait_for_arrays() const;
  void make_arrays_wait() const;

  std::vector<Borrowed> arrays_;
  const Framework* framework_ = nullptr;
  OwnedStream stream_;
  bool stream_is_given_;
};

/// Calls `work` without the GIL, for work that borrows no arrays.
void without_gil(FunctionRef<void()> work);

}  // namespace abreast::python
