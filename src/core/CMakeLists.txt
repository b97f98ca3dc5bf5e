find_package(Threads REQUIRED)

abreast_module(core
  SOURCES array.cpp border.cpp copy.cpp copy.cu device.cpp error.cpp host_copy.cpp launch.cpp
          memo.cpp outputs.cpp placement.cpp pool.cpp staging.cpp table.cpp target.cpp threads.cpp
          view.cpp gpu/runtime.cpp file/input_file.cpp file/output_file.cpp
  LINKS TBB::tbb Threads::Threads)
target_compile_definitions(abreast_core PRIVATE ABREAST_VERSION="${PROJECT_VERSION}")

if(ABREAST_CUDA)
  target_sources(abreast_core PRIVATE gpu/cuda_runtime.cpp)
  target_link_libraries(abreast_core PRIVATE CUDA::cudart_static)
endif()
if(ABREAST_GPU_EMULATION)
  target_sources(abreast_core PRIVATE gpu/emulated_runtime.cpp gpu/emulated_block.cpp)
endif()
