find_package(CLI11 2.1 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(Threads REQUIRED)
find_path(ABREAST_STB_FOLDER stb_truetype.h PATH_SUFFIXES stb REQUIRED)
find_file(ABREAST_FONT DejaVuSans.ttf PATHS /usr/share/fonts REQUIRED
          PATH_SUFFIXES truetype/dejavu dejavu-sans-fonts dejavu truetype TTF)

# A library, so that the Python package's `abreast` command is the same code.
add_library(abreast_cli STATIC
  batch.cpp devices.cpp file_plan.cpp image_files.cpp json.cpp matrix.cpp option.cpp parser.cpp
  run.cpp terminal.cpp termination.cpp wildcard_guard.cpp
  image/commands.cpp image/filter_command.cpp image/gradient_picture.cpp
  plot/axis.cpp plot/chart.cpp plot/text.cpp
  shape/commands.cpp shape/evaluate.cpp shape/evaluation_report.cpp shape/find.cpp shape/train.cpp
  shape/training.cpp
  signal/block_filter.cpp signal/blocks.cpp signal/commands.cpp signal/correlate.cpp
  signal/envelope.cpp signal/filter.cpp signal/filter_design.cpp signal/impact.cpp
  signal/impact_comparison.cpp signal/impact_learn.cpp signal/impact_render.cpp
  signal/impact_voices.cpp signal/job.cpp signal/lpc.cpp signal/options.cpp signal/pattern.cpp
  signal/peaks.cpp signal/plan.cpp signal/resample.cpp signal/spectrum.cpp
  signal/spectrum_report.cpp signal/zero_phase.cpp)
target_include_directories(abreast_cli PUBLIC "${PROJECT_SOURCE_DIR}")
target_link_libraries(abreast_cli PRIVATE abreast_private abreast::image abreast::io abreast::shape
  abreast::signal CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)
# Parsing takes microseconds either way, and optimising CLI11 doubles its compile time.
set_source_files_properties(parser.cpp json.cpp PROPERTIES COMPILE_OPTIONS -O1)
target_include_directories(abreast_cli SYSTEM PRIVATE "${ABREAST_STB_FOLDER}")
set_source_files_properties(plot/text.cpp PROPERTIES
  COMPILE_DEFINITIONS "ABREAST_FONT=\"${ABREAST_FONT}\"" OBJECT_DEPENDS "${ABREAST_FONT}")

add_executable(abreast_command main.cpp)
set_target_properties(abreast_command PROPERTIES OUTPUT_NAME abreast
                                                 RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
target_link_libraries(abreast_command PRIVATE abreast_cli)
