cmake_minimum_required(VERSION 3.25)
project(lowpass CXX)

find_package(abreast REQUIRED COMPONENTS signal)

add_executable(lowpass lowpass.cpp)
target_link_libraries(lowpass PRIVATE abreast::signal)
