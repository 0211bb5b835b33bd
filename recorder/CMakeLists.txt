# The recorder's code is compiled once, for the libraries that programs link and for `cali-query -P`.
add_library(caliq_recorder OBJECT
  adiak/import.cpp
  api/attributes.cpp
  api/channels.cpp
  api/fortran.cpp
  api/manager.cpp
  api/regions.cpp
  api/variants.cpp
  channel.cpp
  channel_settings.cpp
  collect/contexts.cpp
  collect/cursor.cpp
  collect/filter.cpp
  collect/loop_series.cpp
  collect/profile.cpp
  collect/profile_rows.cpp
  collect/trace.cpp
  config/cookbook.cpp
  config/settings.cpp
  config/specs.cpp
  config/syntax.cpp
  core/clock.cpp
  core/event_log.cpp
  core/guest.cpp
  core/path_tree.cpp
  core/program_image.cpp
  core/registry.cpp
  core/roster.cpp
  core/stand_in.cpp
  core/termination.cpp
  core/thread.cpp
  core/world.cpp
  meters/meters.cpp
  output/claimed_file.cpp
  output/destination.cpp
  output/report.cpp
  output/spot.cpp
  output/trace_file.cpp
  runtime.cpp)
target_include_directories(caliq_recorder PUBLIC include)
target_compile_definitions(caliq_recorder PRIVATE CALIQ_VERSION="${PROJECT_VERSION}")
target_link_libraries(caliq_recorder PUBLIC caliq_query Threads::Threads ${CMAKE_DL_LIBS})

caliq_unite_by_folder(caliq_recorder recorder meters)
set_target_properties(caliq_recorder PROPERTIES UNITY_BUILD ON)

if(CALIQ_PAPI)
  find_path(PAPI_INCLUDE_DIR papi.h)
  find_library(PAPI_LIBRARY papi)
endif()
if(CALIQ_PAPI AND PAPI_INCLUDE_DIR AND PAPI_LIBRARY)
  # It is loaded at run time: by the path that it has now, or else by its versioned name.
  file(REAL_PATH ${PAPI_LIBRARY} papi_path)
  string(REGEX MATCH "libpapi\\.so(\\.[0-9]+\\.[0-9]+)?" papi_soname ${papi_path})
  message(STATUS "Counters come from ${papi_path}")
  target_sources(caliq_recorder PRIVATE meters/papi.cpp)
  target_include_directories(caliq_recorder SYSTEM PRIVATE ${PAPI_INCLUDE_DIR})
  set_source_files_properties(meters/papi.cpp PROPERTIES COMPILE_DEFINITIONS
    "CALIQ_PAPI_PATH=\"${papi_path}\";CALIQ_PAPI_SONAME=\"${papi_soname}\"")
else()
  message(STATUS "Without PAPI, only the kernel's software events can be counted")
  target_sources(caliq_recorder PRIVATE meters/no_papi.cpp)
endif()

add_library(caliper SHARED)
target_link_libraries(caliper PRIVATE caliq_recorder)
target_include_directories(caliper INTERFACE include)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(caliper PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} LINK_DEPENDS ${exports}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
# It leaves handlers for signals, forks and the ends of threads, so it can never be unloaded.
target_link_options(caliper PRIVATE
  LINKER:--version-script=${exports} LINKER:-z,nodelete LINKER:-Bsymbolic-functions)
# No C++ crosses the interface, so a C program need not load that library.
caliq_link_runtime_statically(caliper)

if(CALIQ_MPI)
  add_subdirectory(mpi)
endif()

install(TARGETS caliper)
# Each uses only those before it.
set(caliq_fortran_sources handle binding attributes annotations manager profile caliper_mod)
list(TRANSFORM caliq_fortran_sources REPLACE .+ ${CMAKE_CURRENT_SOURCE_DIR}/fortran/\\0.f90)
if(CALIQ_FORTRAN)
  add_subdirectory(fortran)
endif()
add_subdirectory(package)
