# cmake -S examples/recorder -B build/examples -DCMAKE_PREFIX_PATH=PREFIX
# These versions are old on purpose: a program need not change its own to link the recorder.
cmake_minimum_required(VERSION 3.10)
project(heat C CXX)
set(CMAKE_C_STANDARD 99)
set(CMAKE_CXX_STANDARD 11)

find_package(caliper REQUIRED)

add_executable(heat_c heat.c)
add_executable(heat_cpp heat.cpp)
target_link_libraries(heat_c caliper)
target_link_libraries(heat_cpp caliper)

find_package(MPI COMPONENTS C)
if(MPI_FOUND)
  add_executable(heat_mpi heat_mpi.c)
  target_link_libraries(heat_mpi caliper MPI::MPI_C)
endif()

if(EXISTS ${caliper_INCLUDE_DIR}/caliper/fortran/caliper_mod.mod)
  enable_language(Fortran)
  add_executable(heat_fortran heat.f90)
  target_link_libraries(heat_fortran caliper)
endif()
