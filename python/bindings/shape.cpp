#include "bindings/module.hpp"
#include "bindings/shape/parts.hpp"

namespace abreast::python {

void bind_shape(nb::module_ module) {
  bind_match(module);
  nb::class_<shape::Model> model = bind_model(module);
  bind_search(module, model);
  bind_evaluate(module);
}

}  // namespace abreast::python
