# The extension abreast._native, its stubs, and an importable copy of the package beside them.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind 3.1 CONFIG REQUIRED)

# Each has bindings/<module>.cpp, abreast/<module>.py and a line in bindings/module.cpp.
set(modules image io shape signal)

set(package "${CMAKE_CURRENT_BINARY_DIR}/abreast")
list(TRANSFORM modules REPLACE ".+" "bindings/\\0.cpp" OUTPUT_VARIABLE module_sources)
list(TRANSFORM modules PREPEND "abreast::" OUTPUT_VARIABLE module_libraries)
list(TRANSFORM modules REPLACE ".+" "${package}/_native/\\0.pyi" OUTPUT_VARIABLE module_stubs)

nanobind_add_module(abreast_python NB_DOMAIN abreast NB_SUPPRESS_WARNINGS NOMINSIZE
  bindings/argument.cpp
  bindings/array.cpp
  bindings/call.cpp
  bindings/command.cpp
  bindings/dlpack.cpp
  bindings/errors.cpp
  bindings/frameworks/abreast.cpp
  bindings/frameworks/cupy.cpp
  bindings/frameworks/framework.cpp
  bindings/frameworks/jax.cpp
  bindings/frameworks/numpy.cpp
  bindings/frameworks/torch.cpp
  bindings/function.cpp
  bindings/module.cpp
  bindings/operation.cpp
  bindings/runtime.cpp
  bindings/shape/evaluate.cpp
  bindings/shape/match.cpp
  bindings/shape/model.cpp
  bindings/shape/search.cpp
  bindings/shape/training.cpp
  bindings/signal/arguments.cpp
  bindings/signal/correlate.cpp
  bindings/signal/design.cpp
  bindings/signal/filter.cpp
  bindings/signal/impact.cpp
  bindings/signal/lpc.cpp
  bindings/signal/resample.cpp
  bindings/signal/spectrum.cpp
  bindings/signal_files.cpp
  ${module_sources})
target_compile_options(nanobind-static PRIVATE -w)
set_target_properties(abreast_python PROPERTIES OUTPUT_NAME _native
                                                LIBRARY_OUTPUT_DIRECTORY "${package}")
target_include_directories(abreast_python PRIVATE .)
target_link_libraries(abreast_python PRIVATE abreast_private abreast_cli ${module_libraries} fmt::fmt)
# Other extensions in the process carry their own CUDA runtimes and codecs.
target_link_options(abreast_python PRIVATE LINKER:--exclude-libs,ALL)

file(GLOB files RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/abreast" CONFIGURE_DEPENDS
     abreast/*.py abreast/py.typed)
file(MAKE_DIRECTORY "${package}")
foreach(file IN LISTS files)
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/abreast/${file}" "${package}/${file}" SYMBOLIC)
endforeach()

nanobind_add_stub(abreast_python_stubs MODULE abreast._native RECURSIVE
  PYTHON_PATH "${CMAKE_CURRENT_BINARY_DIR}"
  OUTPUT "${package}/_native/__init__.pyi" ${module_stubs}
  DEPENDS abreast_python)

install(TARGETS abreast_python LIBRARY DESTINATION abreast COMPONENT python EXCLUDE_FROM_ALL)
install(DIRECTORY "${package}/_native" DESTINATION abreast COMPONENT python EXCLUDE_FROM_ALL)
