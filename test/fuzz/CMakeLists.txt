# NAME_fuzzer.cpp starts from the files in seeds/NAME, with the words in NAME.dict if there is one.
file(GLOB sources CONFIGURE_DEPENDS *_fuzzer.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM target)
  string(REPLACE _fuzzer "" name ${target})
  add_executable(${target} ${source})
  target_link_libraries(${target} PRIVATE caliq_test_support)
  target_link_options(${target} PRIVATE -fsanitize=fuzzer)

  set(options -seed=1 -max_total_time=10 -max_len=4096 -timeout=20 -verbosity=0)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${name}.dict)
    list(APPEND options -dict=${CMAKE_CURRENT_SOURCE_DIR}/${name}.dict)
  endif()
  # A fuzzer adds what it finds to the first directory.
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${name})
  add_test(NAME fuzz/${name}
           COMMAND ${target} ${options} ${name} ${CMAKE_CURRENT_SOURCE_DIR}/seeds/${name})
endforeach()
target_link_libraries(config_fuzzer PRIVATE caliq_recorder)
