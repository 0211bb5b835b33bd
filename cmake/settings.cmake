# How every target is compiled.

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(least_GNU 16)
set(least_Clang 22)
if(CMAKE_CXX_COMPILER_VERSION VERSION_LESS "${least_${CMAKE_CXX_COMPILER_ID}}")
  message(FATAL_ERROR "caliq needs GCC ${least_GNU} or clang ${least_Clang}, and ${CMAKE_CXX_COMPILER} is "
    "version ${CMAKE_CXX_COMPILER_VERSION}. Name another in CXX, or see doc/installing.md for conda.")
endif()

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF) # there are none, and scanning rules out unity builds
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
# Libraries in a conda environment or a home directory are still found once installed.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

# Contraction would make sums differ between machines, and would undo compensated ones.
add_compile_options(-Wall -Wextra -Wconversion -Wno-sign-conversion -ffp-contract=off)

# Skylake and Cascade Lake decode a jump anew each time if it touches a 32-byte boundary.
include(CheckCXXCompilerFlag)
check_cxx_compiler_flag(-Wa,-mbranches-within-32B-boundaries CALIQ_CAN_ALIGN_JUMPS)
if(CALIQ_CAN_ALIGN_JUMPS AND NOT CALIQ_SANITIZERS)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wa$<COMMA>-mbranches-within-32B-boundaries>)
endif()

if(CALIQ_SANITIZERS)
  add_compile_options(-fsanitize=${CALIQ_SANITIZERS} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${CALIQ_SANITIZERS})
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  if(CALIQ_SANITIZERS MATCHES address)
    add_compile_definitions(CALIQ_ADDRESS_SANITIZER)
    # These check every use of a pointer, as AddressSanitizer does, and take a quarter of the build.
    add_compile_options(-fno-sanitize=null,object-size,vptr)
    add_compile_options($<$<CXX_COMPILER_ID:Clang>:-fsanitize-address-outline-instrumentation>)
    # These lengthen the build too, and matter where a pointer comes from an input's bytes.
    set(parses "$<IN_LIST:$<TARGET_PROPERTY:NAME>,caliq_format$<SEMICOLON>caliq_calql>")
    add_compile_options($<$<NOT:${parses}>:-fno-sanitize=alignment$<COMMA>pointer-overflow>)
  endif()
endif()
if(CALIQ_FUZZERS)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

# Loading the C++ library takes longer than a query on a small profile.
include(CheckLinkerFlag)
check_linker_flag(CXX "-static-libstdc++;-static-libgcc" CALIQ_HAS_STATIC_RUNTIME)
function(caliq_link_runtime_statically target)
  if(CALIQ_HAS_STATIC_RUNTIME AND NOT CALIQ_SANITIZERS)
    target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc)
  endif()
endfunction()

# Files are small and share large headers. So CALIQ_UNITY compiles each folder of a target as one,
# except those named after it. The presets for sanitizers and clang-tidy ask for larger units.
function(caliq_unite_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${CALIQ_UNITY}
    UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
  if(CMAKE_UNITY_BUILD_BATCH_SIZE)
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source OUTPUT_VARIABLE folder)
    cmake_path(GET folder PARENT_PATH folder)
    cmake_path(GET folder FILENAME folder)
    if(NOT folder IN_LIST ARGN)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP in_${folder})
    endif()
  endforeach()
endfunction()
