cmake_minimum_required(VERSION 3.25)
project(find_parts CXX)

find_package(abreast REQUIRED COMPONENTS shape)

add_executable(find_parts find_parts.cpp)
target_link_libraries(find_parts PRIVATE abreast::shape)
