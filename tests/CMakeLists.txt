find_package(GTest REQUIRED)

# abreast_test(<module> SOURCES <file>... LINKS <library>...) makes the executable <module>_tests.
function(abreast_test module)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINKS")
  add_executable(${module}_tests ${arg_SOURCES})
  target_include_directories(${module}_tests PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
  target_link_libraries(${module}_tests PRIVATE abreast_private GTest::gtest_main ${arg_LINKS})
  add_test(NAME ${module} COMMAND ${module}_tests)
endfunction()

abreast_test(io SOURCES io/formats_test.cpp io/replacing_test.cpp io/signal_stream_test.cpp
             LINKS abreast::io)
abreast_test(core SOURCES core/core_test.cpp LINKS abreast::core)
abreast_test(image SOURCES image/calls_test.cpp image/filters_test.cpp image/reference.cpp
             LINKS abreast::image)
abreast_test(shape SOURCES shape/model_test.cpp shape/search_test.cpp LINKS abreast::shape)
abreast_test(signal SOURCES signal/correlate_test.cpp signal/recursive_test.cpp
             signal/impact_test.cpp signal/resample_test.cpp LINKS abreast::signal)
