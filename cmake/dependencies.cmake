# scripts/install-packages and environment.yml list the packages that provide these.

find_package(Threads REQUIRED)
find_package(Boost 1.81 REQUIRED CONFIG)
find_package(fmt 9 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(ZLIB REQUIRED)

# Not every distribution ships a CMake package for these.
find_package(PkgConfig REQUIRED)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd>=1.4)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)
# RE2 asks for the standard that it was built with, which would override ours.
set_property(TARGET PkgConfig::re2 PROPERTY INTERFACE_COMPILE_OPTIONS "")
# Programs take RE2's archive where it stands alone, since the shared library would load the C++
# runtime at each start. A shared library cannot: the archive is not position independent.
find_library(RE2_ARCHIVE libre2.a HINTS ${re2_LIBDIR} NO_DEFAULT_PATH)
if(RE2_ARCHIVE AND re2_LIBRARIES STREQUAL "re2")
  set_property(TARGET PkgConfig::re2 PROPERTY INTERFACE_LINK_LIBRARIES
    "$<IF:$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>,${RE2_ARCHIVE},${re2_LINK_LIBRARIES}>")
endif()
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
