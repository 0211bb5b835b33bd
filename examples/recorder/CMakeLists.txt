# cmake -S examples/recorder -B build/examples -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.10)
project(heat C CXX)
set(CMAKE_C_STANDARD 99)
set(CMAKE_CXX_STANDARD 11)

find_package(caliper REQUIRED)

add_executable(heat_c heat.c)
add_executable(heat_cpp heat.cpp)
target_link_libraries(heat_c caliper)
target_link_libraries(heat_cpp caliper)
