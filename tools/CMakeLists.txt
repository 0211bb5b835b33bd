add_library(caliq_tool STATIC common/console.cpp common/manual.cpp common/tool.cpp)
target_compile_definitions(caliq_tool PRIVATE CALIQ_VERSION="${PROJECT_VERSION}")
target_link_libraries(caliq_tool PUBLIC caliq_query CLI11::CLI11 PRIVATE fmt::fmt-header-only)

if(NOT CALIQ_SANITIZERS)
  target_sources(caliq_tool INTERFACE common/huge_pages.cpp)
endif()

foreach(tool cali-query cali-stat)
  add_executable(${tool} ${tool}/main.cpp)
  target_link_libraries(${tool} PRIVATE caliq_tool)
  caliq_link_tool(${tool})
  install(TARGETS ${tool})

  if(NOT CMAKE_CROSSCOMPILING)
    add_custom_command(OUTPUT ${tool}.1 ${tool}.bash
      COMMAND ${tool} --generate manual -o ${tool}.1
      COMMAND ${tool} --generate completion -o ${tool}.bash
      DEPENDS ${tool} VERBATIM)
    add_custom_target(${tool}-manual ALL DEPENDS ${tool}.1 ${tool}.bash)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${tool}.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${tool}.bash RENAME ${tool}
            DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  endif()
endforeach()

add_library(caliq_query_command STATIC
  cali-query/arguments.cpp cali-query/command.cpp cali-query/self_profile.cpp)
# The recorder is linked in, since loading it would slow each start.
target_link_libraries(caliq_query_command PRIVATE caliq_tool caliq_recorder)
target_link_libraries(cali-query PRIVATE caliq_query_command)

if(CALIQ_MPI)
  add_executable(mpi-caliquery mpi-caliquery/main.cpp mpi-caliquery/ranks.cpp)
  target_link_libraries(mpi-caliquery PRIVATE caliq_query_command caliq_tool MPI::MPI_CXX)
  caliq_link_runtime_statically(mpi-caliquery)
  install(TARGETS mpi-caliquery)
endif()

caliq_unite_by_folder(caliq_tool)
caliq_unite_by_folder(caliq_query_command)
