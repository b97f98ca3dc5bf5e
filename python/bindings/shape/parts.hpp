// The parts of `abreast.shape`, one for each file of that name.
#pragma once

#include "abreast/shape.hpp"
#include "bindings/function.hpp"

namespace abreast::python {

inline constexpr std::string_view image_dtypes = "uint8, uint16 or float32";

void bind_evaluate(nb::module_& module);
void bind_match(nb::module_& module);
nb::class_<shape::Model> bind_model(nb::module_& module);
void bind_search(nb::module_& module, nb::class_<shape::Model>& model);

}  // namespace abreast::python
