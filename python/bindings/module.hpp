// The parts of the extension, one for each file of that name.
#pragma once

#include "bindings/argument.hpp"

namespace abreast::python {

void bind_array(nb::module_ module);
void bind_command(nb::module_ module);
void bind_errors();
void bind_runtime(nb::module_ module);

void bind_image(nb::module_ module);
void bind_io(nb::module_ module);
void bind_shape(nb::module_ module);
void bind_signal(nb::module_ module);
void bind_signal_files(nb::module_ module);

}  // namespace abreast::python
