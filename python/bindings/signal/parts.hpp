// The parts of `abreast.signal`, one for each file of that name.
#pragma once

#include "bindings/argument.hpp"

namespace abreast::python {

void bind_correlate(nb::module_& module);
void bind_design(nb::module_& module);
void bind_filter(nb::module_& module);
void bind_impact(nb::module_& module);
void bind_lpc(nb::module_& module);
void bind_resample(nb::module_& module);
void bind_spectrum(nb::module_& module);

}  // namespace abreast::python
