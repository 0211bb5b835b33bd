configure_file(ranks.in ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/ranks @ONLY
  FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)

# MPI comes first on one link line, and last on the other.
add_executable(annotate_mpi ../recorder/programs/annotate.cpp)
target_compile_definitions(annotate_mpi PRIVATE WITH_MPI)
target_link_libraries(annotate_mpi PRIVATE MPI::MPI_CXX caliper Threads::Threads)

add_executable(communicate communicate.cpp)
target_link_libraries(communicate PRIVATE caliper MPI::MPI_CXX)
# Its imports are bound at the start, and then made read-only.
target_link_options(communicate PRIVATE LINKER:-z,now,-z,relro)

add_library(other_tool MODULE other_tool.cpp)
target_link_libraries(other_tool PRIVATE MPI::MPI_CXX)
add_library(other_mpi MODULE other_mpi.cpp)
target_link_libraries(other_mpi PRIVATE caliq_mpi_header)
set_target_properties(other_tool other_mpi PROPERTIES
  CXX_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})

add_dependencies(caliq_tests annotate_mpi communicate other_mpi other_tool mpi-caliquery)
