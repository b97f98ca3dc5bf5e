#include "bindings/module.hpp"
#include "bindings/signal/parts.hpp"

namespace abreast::python {

void bind_signal(nb::module_ module) {
  bind_correlate(module);
  bind_design(module);
  bind_filter(module);
  bind_impact(module);
  bind_lpc(module);
  bind_resample(module);
  bind_spectrum(module);
}

}  // namespace abreast::python
