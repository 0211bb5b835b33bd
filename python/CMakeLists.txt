# The extension module, and what goes into the wheel beside it. pyproject.toml drives this.

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind REQUIRED CONFIG)

nanobind_add_module(_native NB_SUPPRESS_WARNINGS NOMINSIZE PROTECT_STACK NB_DOMAIN caliq
  native/annotations.cpp
  native/frames.cpp
  native/job.cpp
  native/module.cpp
  native/partials.cpp
  native/profiles.cpp
  native/queries.cpp
  native/recorder.cpp
  native/region.cpp
  native/text.cpp)
target_link_libraries(_native PRIVATE caliq_query Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(_native PRIVATE ${PROJECT_SOURCE_DIR}/recorder/include)
target_compile_definitions(_native PRIVATE CALIQ_VERSION="${PROJECT_VERSION}"
  CALIQ_HAS_MPI=$<BOOL:${CALIQ_MPI}> CALIQ_RECORDER_LIBRARY="$<TARGET_SONAME_FILE_NAME:caliper>")
# A RUNPATH, so that a recorder on LD_LIBRARY_PATH comes before the wheel's.
target_link_options(_native PRIVATE LINKER:--enable-new-dtags LINKER:--exclude-libs,ALL)
set_target_properties(_native PROPERTIES INSTALL_RPATH $ORIGIN)
# The C++ library that an interpreter finds is often older than the compiler's. The unwinder
# must stay the system's, since Python ends a daemon thread by unwinding it.
if(CALIQ_HAS_STATIC_RUNTIME AND NOT CALIQ_SANITIZERS)
  target_link_options(_native PRIVATE -static-libstdc++)
endif()
caliq_unite_by_folder(_native)

# nanobind's own sources are not ours to check.
get_property(targets DIRECTORY PROPERTY BUILDSYSTEM_TARGETS)
list(REMOVE_ITEM targets _native)
set_target_properties(${targets} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_compile_options(${targets} PRIVATE -w)

if(SKBUILD)
  add_custom_target(wheel DEPENDS _native caliper cali-query cali-stat)
  install(TARGETS _native DESTINATION caliq COMPONENT python)
  install(PROGRAMS $<TARGET_FILE:caliper> RENAME $<TARGET_SONAME_FILE_NAME:caliper>
          DESTINATION caliq COMPONENT python)
  install(TARGETS cali-query cali-stat DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
else()
  set(CALIQ_PYTHON_DIR lib/python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR}/site-packages
      CACHE STRING "Where the Python package is installed, relative to the prefix")
  file(RELATIVE_PATH to_recorder ${CMAKE_INSTALL_PREFIX}/${CALIQ_PYTHON_DIR}/caliq ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(_native PROPERTIES INSTALL_RPATH $ORIGIN/${to_recorder})
  install(TARGETS _native DESTINATION ${CALIQ_PYTHON_DIR}/caliq)
  install(DIRECTORY caliq DESTINATION ${CALIQ_PYTHON_DIR} PATTERN __pycache__ EXCLUDE)
endif()
