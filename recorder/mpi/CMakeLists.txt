# MPI's header, and not its library: a serial program must not load that.
add_library(caliq_mpi_header INTERFACE)
target_include_directories(caliq_mpi_header SYSTEM INTERFACE ${MPI_CXX_INCLUDE_DIRS})
target_compile_definitions(caliq_mpi_header INTERFACE ${MPI_CXX_COMPILE_DEFINITIONS})

add_library(caliq_recorder_mpi OBJECT
  calls.cpp
  collectives.cpp
  functions.cpp
  lifetime.cpp
  message_marks.cpp
  point_to_point.cpp
  redirect.cpp
  transfers.cpp)
target_link_libraries(caliq_recorder_mpi PRIVATE caliq_recorder caliq_mpi_header)
caliq_unite_by_folder(caliq_recorder_mpi)
set_target_properties(caliq_recorder_mpi PROPERTIES UNITY_BUILD ON)
target_link_libraries(caliper PRIVATE caliq_recorder_mpi)

install(FILES caliq-with-mpi.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/caliper)
