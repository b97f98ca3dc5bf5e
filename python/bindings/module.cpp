#include "bindings/module.hpp"

NB_MODULE(_native, module) {
  using namespace abreast::python;
  // Arrays that other libraries hold at exit are no fault, and the library never prints.
  nb::set_leak_warnings(false);

  bind_errors();
  bind_runtime(module);
  bind_array(module);
  bind_command(module);

  bind_image(module.def_submodule("image"));
  bind_io(module.def_submodule("io"));
  bind_signal_files(module.def_submodule("io"));
  bind_shape(module.def_submodule("shape"));
  bind_signal(module.def_submodule("signal"));
}
