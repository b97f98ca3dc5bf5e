#include "bindings/module.hpp"
#include "bindings/signal/parts.hpp"

namespace abreast::python {

void bind_signal(nb::module_ module) {
  bind_design(module);
  bind_impact(module);
}

}  // namespace abreast::python
