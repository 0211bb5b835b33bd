set_directory_properties(PROPERTIES COMPILE_OPTIONS "" COMPILE_DEFINITIONS "")
set(CMAKE_EXPORT_COMPILE_COMMANDS OFF)

# CMake does not see the modules of a private dependency change.
get_target_property(module_sources caliq_fortran SOURCES)
set_source_files_properties(fortran_use.f90 fortran_ranks.f90 PROPERTIES
  OBJECT_DEPENDS "${module_sources}")

add_executable(fortran_use fortran_use.f90)
target_link_libraries(fortran_use PRIVATE caliper)
# The C++ compiler knows where its sanitizers are.
set_target_properties(fortran_use PROPERTIES LINKER_LANGUAGE CXX)
add_dependencies(caliq_tests fortran_use)

if(CALIQ_MPI)
  find_package(MPI COMPONENTS Fortran)
endif()
if(MPI_Fortran_HAVE_F90_MODULE)
  add_executable(fortran_ranks fortran_ranks.f90)
  target_link_libraries(fortran_ranks PRIVATE caliper MPI::MPI_Fortran)
  set_target_properties(fortran_ranks PROPERTIES LINKER_LANGUAGE CXX)
  add_dependencies(caliq_tests fortran_ranks)
endif()
