// What every operation on a signal does around its kernels: results, devices and transfers.
#pragma once

#include "abreast/core.hpp"
#include "core/function_ref.hpp"
#include "core/launch.hpp"

namespace abreast::signal {

struct Recipe {
  Shape shape;
  DType dtype;
  double cpu_ns;  ///< Roughly, for the whole call on one thread.
  double gpu_ns;
  bool works_in_place = false;
  const View* other_input = nullptr;  ///< Which `out` may overlap too.
};

class Call {
 public:
  Call(const View& signal, const Execution& execution) : signal_(signal), execution_(execution) {}

  /// Calls `compute(signal, result, launch)` with both arrays aligned and on the launch's device.
  /// They overlap only if the recipe allows it, and then exactly. Returns the result at home.
  Array run(const Recipe& recipe,
            FunctionRef<void(const View&, const MutableView&, const Launch&)> compute) const;

  /// Another input, aligned and on the launch's device: the view itself if it is so.
  Array bring(const View& view, const Launch& launch) const;
  /// Another result, moved to where the signal lives.
  Array send_home(const Array& result, const Launch& launch) const;

 private:
  const View& signal_;
  const Execution& execution_;
};

}  // namespace abreast::signal
