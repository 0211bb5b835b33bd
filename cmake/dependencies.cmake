# scripts/install-packages and environment.yml list the packages that provide these.

find_package(Threads REQUIRED)
find_package(Boost 1.81 REQUIRED CONFIG)
find_package(fmt 9 REQUIRED)
find_package(CLI11 REQUIRED)

if(CALIQ_FORTRAN)
  include(CheckLanguage)
  check_language(Fortran)
  if(CMAKE_Fortran_COMPILER)
    enable_language(Fortran)
  else()
    message(STATUS "Without a Fortran compiler, there is no caliper_mod")
    unset(CMAKE_Fortran_COMPILER CACHE) # so that one installed later is found
    set(CALIQ_FORTRAN OFF)
  endif()
endif()

# Not every distribution ships a CMake package for these.
find_package(PkgConfig REQUIRED)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd>=1.4)
pkg_check_modules(zlib REQUIRED IMPORTED_TARGET zlib)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)
# RE2 asks for the standard that it was built with, which would override ours.
set_property(TARGET PkgConfig::re2 PROPERTY INTERFACE_COMPILE_OPTIONS "")
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

if(CALIQ_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI 3.1 COMPONENTS CXX)
  if(NOT MPI_CXX_FOUND)
    message(STATUS "Without MPI, each rank reports alone, and there is no mpi-caliquery")
    set(CALIQ_MPI OFF)
  endif()
endif()

# Loading libraries takes a third of a query on a small profile, and far longer from a cluster's
# file system. So the tools are linked statically where every library comes as an archive.
foreach(library re2 utf8proc zlib zstd)
  # One that needs further libraries, as newer RE2 does, gives a list, which is no file.
  string(REGEX REPLACE "\\.so$" .a ${library}_archive "${${library}_LINK_LIBRARIES}")
  if(NOT EXISTS "${${library}_archive}")
    set(CALIQ_STATIC_TOOLS OFF)
  endif()
endforeach()
# Before glibc took in libpthread, threads broke in static programs.
if(CALIQ_STATIC_TOOLS AND CMAKE_HAVE_LIBC_PTHREAD)
  check_linker_flag(CXX -static CALIQ_HAS_STATIC_SYSTEM_LIBRARIES)
endif()
if(CALIQ_STATIC_TOOLS AND CALIQ_HAS_STATIC_SYSTEM_LIBRARIES AND NOT CALIQ_SANITIZERS)
  foreach(library re2 utf8proc zlib zstd)
    set_property(TARGET PkgConfig::${library} PROPERTY INTERFACE_LINK_LIBRARIES
      "$<IF:$<BOOL:$<TARGET_PROPERTY:CALIQ_IS_STATIC>>,${${library}_archive},${${library}_LINK_LIBRARIES}>")
  endforeach()
  # A C++ library that was built for an older glibc, as conda's is, refers to these weakly. The linker
  # would leave them out, and a call would go to address 0.
  set(thread_functions cond_broadcast cond_destroy cond_signal cond_wait create detach getspecific
      join key_create key_delete mutex_lock mutex_unlock once rwlock_rdlock rwlock_unlock
      rwlock_wrlock setspecific)
  list(TRANSFORM thread_functions PREPEND LINKER:--undefined=pthread_)
  function(caliq_link_tool target)
    # It has no place for the search path that a package manager asks for.
    set_target_properties(${target} PROPERTIES
      CALIQ_IS_STATIC ON INSTALL_RPATH "" INSTALL_RPATH_USE_LINK_PATH OFF)
    target_link_options(${target} PRIVATE -static LINKER:--gc-sections ${thread_functions})
  endfunction()
else()
  function(caliq_link_tool target)
    caliq_link_runtime_statically(${target})
  endfunction()
endif()
