# Short runs; test/README.md has the long ones. A sanitizer needs more address space than the caps.
if(CALIQ_SANITIZERS)
  return()
endif()

find_package(Python3 REQUIRED COMPONENTS Interpreter)
function(add_stress_test name script)
  add_test(NAME stress/${name}
           COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
endfunction()

add_stress_test(limits limits_test.py ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
add_stress_test(queries compare_queries.py $<TARGET_FILE:cali-query> 500)
add_stress_test(recorder recorder_soak.py ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} --seconds 2 --kills 20)
