add_library(caliq_tool STATIC common/console.cpp common/tool.cpp)
target_compile_definitions(caliq_tool PRIVATE CALIQ_VERSION="${PROJECT_VERSION}")
target_link_libraries(caliq_tool PUBLIC caliq_query CLI11::CLI11 PRIVATE fmt::fmt)

foreach(tool cali-query cali-stat)
  add_executable(${tool} ${tool}/main.cpp)
  target_link_libraries(${tool} PRIVATE caliq_tool)
  install(TARGETS ${tool})
endforeach()
