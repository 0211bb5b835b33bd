add_library(caliq_tool STATIC common/console.cpp common/tool.cpp)
target_compile_definitions(caliq_tool PRIVATE CALIQ_VERSION="${PROJECT_VERSION}")
target_link_libraries(caliq_tool PUBLIC caliq_query CLI11::CLI11 PRIVATE fmt::fmt-header-only)

foreach(tool cali-query cali-stat)
  add_executable(${tool} ${tool}/main.cpp)
  target_link_libraries(${tool} PRIVATE caliq_tool)
  caliq_link_runtime_statically(${tool})
  install(TARGETS ${tool})
endforeach()

# Linked in, since loading the recorder would slow each start.
target_sources(cali-query PRIVATE cali-query/self_profile.cpp)
target_link_libraries(cali-query PRIVATE caliq_recorder)
