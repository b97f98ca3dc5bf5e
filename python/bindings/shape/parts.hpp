// The parts of `abreast.shape`, one for each file of that name.
#pragma once

#include "abreast/shape.hpp"
#include "bindings/argument.hpp"

namespace abreast::python {

inline constexpr std::string_view image_dtypes = "uint8, uint16 or float32";

void bind_evaluate(nb::module_& module);
void bind_match(nb::module_& module);
nb::class_<shape::Model> bind_model(nb::module_& module);
void bind_search(nb::module_& module, nb::class_<shape::Model>& model);

/// For `__reduce__`: an object that is made without `__init__`, then given `state`.
inline nb::tuple pickled(nb::handle self, nb::handle state) {
  return nb::make_tuple(nb::module_::import_("copyreg").attr("__newobj__"),
                        nb::make_tuple(self.type()), state);
}

}  // namespace abreast::python
