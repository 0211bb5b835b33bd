# Checks of the tree and the manual. A sanitizer would add nothing to them.
if(CALIQ_SANITIZERS)
  return()
endif()

# A line for each target under `folder`: its name, where it is defined, and what it links.
function(list_targets folder file)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_property(own TARGET ${target} PROPERTY LINK_LIBRARIES)
    get_property(passed_on TARGET ${target} PROPERTY INTERFACE_LINK_LIBRARIES)
    file(APPEND ${file} "${target}\t${folder}\t${own};${passed_on}\n")
  endforeach()
  get_directory_property(children DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(child IN LISTS children)
    list_targets(${child} ${file})
  endforeach()
endfunction()
set(targets ${CMAKE_CURRENT_BINARY_DIR}/targets.tsv)
file(WRITE ${targets} "")
list_targets(${PROJECT_SOURCE_DIR} ${targets})

find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME project/dependencies
         COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/dependencies_test.py ${targets})
add_test(NAME project/manual
         COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/manual_test.py
                 ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
