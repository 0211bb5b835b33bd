foreach(program annotate api_use)
  add_executable(${program} programs/${program}.cpp)
  target_link_libraries(${program} PRIVATE caliper Threads::Threads)
  add_dependencies(caliq_tests ${program})
endforeach()

if(NOT CALIQ_SANITIZERS) # which have allocators of their own
  add_executable(own_allocator programs/own_allocator.cpp)
  target_link_libraries(own_allocator PRIVATE caliper)
  add_dependencies(caliq_tests own_allocator)
endif()

add_library(fake_adiak_static STATIC programs/fake_adiak.cpp)
add_library(fake_adiak_shared SHARED programs/fake_adiak.cpp)
add_library(fake_adiak_old STATIC programs/fake_adiak.cpp)
target_compile_definitions(fake_adiak_old PRIVATE BEFORE_0_4)
foreach(kind static shared old)
  set_target_properties(fake_adiak_${kind} PROPERTIES CXX_VISIBILITY_PRESET default)
  # It calls back with types of its own, as the real one does.
  target_compile_options(fake_adiak_${kind} PRIVATE $<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=function>)
  add_executable(with_${kind}_adiak programs/with_adiak.cpp)
  target_link_libraries(with_${kind}_adiak PRIVATE caliper fake_adiak_${kind})
  add_dependencies(caliq_tests with_${kind}_adiak)
endforeach()

if(CALIQ_FORTRAN)
  add_subdirectory(fortran)
endif()

if(CALIQ_PAPI AND PAPI_INCLUDE_DIR AND PAPI_LIBRARY)
  add_library(fake_papi MODULE programs/fake_papi.cpp)
  target_include_directories(fake_papi SYSTEM PRIVATE ${PAPI_INCLUDE_DIR})
  set_target_properties(fake_papi PROPERTIES
    CXX_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  add_dependencies(caliq_tests fake_papi)
endif()

# Its programs are built plainly, and cannot link a library with a sanitizer or for another machine.
if(NOT CALIQ_SANITIZERS AND NOT CMAKE_CROSSCOMPILING)
  add_test(NAME recorder/package
    COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/package_test.sh ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}
            $<$<BOOL:${CALIQ_FORTRAN}>:${CMAKE_Fortran_COMPILER}>)
endif()
