#include "core/outputs.hpp"

#include "core/fail.hpp"
#include "core/views.hpp"

namespace abreast {

void check_output_count(const Outputs& out, int results) {
  if (out.size() == 0 || out.size() == results) return;
  fail(ErrorKind::value, "out has {} array(s); there are {} result(s)", out.size(), results);
}

Array prepare_output(const Execution& execution, int slot, const Shape& shape, DType dtype,
                     std::string_view input, Device home) {
  if (execution.out.size() == 0) return Array::empty(shape, dtype, home, execution.stream);
  const MutableView& out = execution.out[slot];
  if (out.dtype() != dtype) {
    fail(ErrorKind::type, "out is {}; the result is {}", name(out.dtype()), name(dtype));
  }
  if (out.shape() != shape) {
    fail(ErrorKind::value, "out has shape {}; the result has {}", out.shape().str(), shape.str());
  }
  if (out.device() != home) {
    fail(ErrorKind::value, "out is on {}; it must be with the {}, on {}", out.device().str(), input,
         home.str());
  }
  if (may_overlap_itself(out)) {
    fail(ErrorKind::value, "out has strides {}; its elements must not share memory",
         out.strides().str());
  }
  return Array(out);
}

}  // namespace abreast
