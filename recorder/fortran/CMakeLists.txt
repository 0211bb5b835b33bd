# The project's flags are for C++, and clang-tidy reads whatever the compilation database lists.
set_directory_properties(PROPERTIES COMPILE_OPTIONS "" COMPILE_DEFINITIONS "")
set(CMAKE_EXPORT_COMPILE_COMMANDS OFF)

set(modules ${CMAKE_CURRENT_BINARY_DIR}/modules)
add_library(caliq_fortran OBJECT ${caliq_fortran_sources})
set_target_properties(caliq_fortran PROPERTIES Fortran_MODULE_DIRECTORY ${modules})
target_compile_options(caliq_fortran PRIVATE
  "$<$<Fortran_COMPILER_ID:GNU>:-std=f2008;-Wall;-Wextra;-frecursive;-fno-plt>")

# CMake links the Fortran run-time library to whatever has such objects.
target_link_libraries(caliper PRIVATE caliq_fortran)
target_link_options(caliper PRIVATE LINKER:--as-needed)
target_include_directories(caliper INTERFACE ${modules})

install(DIRECTORY ${modules}/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/caliper/fortran
        FILES_MATCHING PATTERN *.mod)
