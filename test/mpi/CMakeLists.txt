configure_file(ranks.in ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/ranks @ONLY
  FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)

# MPI comes first on one link line, and last on the other.
add_executable(annotate_mpi ../recorder/programs/annotate.cpp)
target_compile_definitions(annotate_mpi PRIVATE WITH_MPI)
target_link_libraries(annotate_mpi PRIVATE MPI::MPI_CXX caliper Threads::Threads)
# At a fixed address, a program has a stub of its own for a function whose address it takes.
set_target_properties(annotate_mpi PROPERTIES POSITION_INDEPENDENT_CODE OFF)
target_compile_options(annotate_mpi PRIVATE -fno-pie)
target_link_options(annotate_mpi PRIVATE -no-pie)

add_executable(communicate communicate.cpp)
target_link_libraries(communicate PRIVATE caliper MPI::MPI_CXX)
# Its imports are bound at the start, and then made read-only.
target_link_options(communicate PRIVATE LINKER:-z,now,-z,relro)

foreach(module other_mpi other_tool plug_in)
  add_library(${module} MODULE ${module}.cpp)
  set_target_properties(${module} PROPERTIES
    CXX_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  add_dependencies(caliq_tests ${module})
endforeach()
target_link_libraries(other_mpi PRIVATE caliq_mpi_header)
target_link_libraries(other_tool PRIVATE MPI::MPI_CXX)
target_link_libraries(plug_in PRIVATE MPI::MPI_CXX Threads::Threads)

add_executable(load load.cpp)
target_link_libraries(load PRIVATE ${CMAKE_DL_LIBS})

add_dependencies(caliq_tests annotate_mpi communicate load mpi-caliquery)
