file(GLOB_RECURSE sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "^api/")
add_library(caliq_format STATIC ${sources})
target_include_directories(caliq_format
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}> $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_include_directories(caliq_format SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(caliq_format
  PUBLIC $<BUILD_INTERFACE:Boost::headers>
  PRIVATE fmt::fmt-header-only PkgConfig::zstd PkgConfig::zlib Threads::Threads)

caliq_unite_by_folder(caliq_format)

# The installed library: <caliq/format.hpp> and nothing else.
add_library(caliq_format_api SHARED
  api/file_writer.cpp api/read_ahead.cpp api/read_file.cpp api/record_maker.cpp)
add_library(caliq::format ALIAS caliq_format_api)
set_target_properties(caliq_format_api PROPERTIES
  OUTPUT_NAME caliq-format EXPORT_NAME format VERSION ${PROJECT_VERSION} SOVERSION 0)
target_compile_features(caliq_format_api PUBLIC cxx_std_23)
target_include_directories(caliq_format_api PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(caliq_format_api PRIVATE caliq_format fmt::fmt-header-only Threads::Threads)
target_link_options(caliq_format_api PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map)

include(CMakePackageConfigHelpers)
set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/caliq)
write_basic_package_version_file(caliq-config-version.cmake COMPATIBILITY SameMajorVersion)
install(TARGETS caliq_format_api EXPORT caliq)
install(DIRECTORY include/ TYPE INCLUDE)
install(EXPORT caliq NAMESPACE caliq:: FILE caliq-config.cmake DESTINATION ${package_directory})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/caliq-config-version.cmake
  DESTINATION ${package_directory})
caliq_unite_by_folder(caliq_format_api)
