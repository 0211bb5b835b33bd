find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

# Optimising the tests would take longer than it saves; the code under test keeps its flags.
add_compile_options(-O0)

add_library(caliq_test_support STATIC
  support/answer.cpp
  support/case_file.cpp
  support/dataset.cpp
  support/property.cpp
  support/random_data.cpp
  support/sandbox.cpp
  support/thread_peers.cpp
  support/to_compact.cpp
  support/to_text.cpp
  support/views.cpp)
target_compile_definitions(caliq_test_support PUBLIC
  CALIQ_PROGRAMS="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}"
  CALIQ_TEST_SOURCES="${CMAKE_CURRENT_SOURCE_DIR}")
string(COMPARE NOTEQUAL "${CALIQ_SANITIZERS}" "" is_sanitized)
target_compile_definitions(caliq_test_support PRIVATE CALIQ_IS_SANITIZED=${is_sanitized})
target_link_libraries(caliq_test_support PUBLIC caliq_query GTest::gtest PRIVATE rapidcheck util)
add_dependencies(caliq_test_support cali-query cali-stat)
caliq_unite_by_folder(caliq_test_support)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS
  calql/*_test.cpp format/*_test.cpp query/*_test.cpp recorder/*_test.cpp tools/*_test.cpp)
add_executable(caliq_tests ${sources})
target_link_libraries(caliq_tests PRIVATE caliq_test_support caliq::format GTest::gtest_main)
caliq_unite_by_folder(caliq_tests)
gtest_discover_tests(caliq_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300)

add_subdirectory(recorder)
add_subdirectory(stress)
if(CALIQ_MPI)
  add_subdirectory(mpi)
endif()

if(CALIQ_FUZZERS)
  add_subdirectory(fuzz)
endif()

add_subdirectory(project)
add_subdirectory(${PROJECT_SOURCE_DIR}/examples/format examples/format)
add_dependencies(caliq_tests write_and_read)
