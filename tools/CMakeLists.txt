add_library(caliq_tool STATIC common/console.cpp common/tool.cpp)
target_compile_definitions(caliq_tool PRIVATE CALIQ_VERSION="${PROJECT_VERSION}")
target_link_libraries(caliq_tool PUBLIC caliq_query CLI11::CLI11 PRIVATE fmt::fmt-header-only)

# Loading the C++ library takes longer than a query on a small profile.
include(CheckLinkerFlag)
set(static_runtime -static-libstdc++ -static-libgcc)
check_linker_flag(CXX "${static_runtime}" CALIQ_HAS_STATIC_RUNTIME)

foreach(tool cali-query cali-stat)
  add_executable(${tool} ${tool}/main.cpp)
  target_link_libraries(${tool} PRIVATE caliq_tool)
  if(CALIQ_HAS_STATIC_RUNTIME AND NOT CALIQ_SANITIZERS)
    target_link_options(${tool} PRIVATE ${static_runtime})
  endif()
  install(TARGETS ${tool})
endforeach()
