add_library(caliq_format STATIC
  batch.cpp
  catalog.cpp
  compact/block.cpp
  compact/block_finder.cpp
  compact/compact_reader.cpp
  compact/compact_writer.cpp
  compact/decimals.cpp
  compact/framing.cpp
  compact/head.cpp
  compact/integers.cpp
  compact/layout.cpp
  compact/node_table.cpp
  compact/predictor_choice.cpp
  compact/run_tracker.cpp
  compact/runs.cpp
  compact/section.cpp
  compact/storage.cpp
  compact/stored_block.cpp
  component.cpp
  imported_run.cpp
  inheritance.cpp
  io/buffered_stream.cpp
  io/bytes.cpp
  io/file.cpp
  io/input.cpp
  io/output.cpp
  io/stream.cpp
  part_reader.cpp
  reader.cpp
  sieve.cpp
  source.cpp
  support/arena.cpp
  support/boost_json.cpp
  support/hash.cpp
  tau/call_tree.cpp
  tau/profile.cpp
  tau/tau_reader.cpp
  text/dictionary.cpp
  text/line.cpp
  text/scanner.cpp
  text/text_reader.cpp
  text/text_writer.cpp
  text/values.cpp
  text/window.cpp
  trace_event/event_sorter.cpp
  trace_event/json_handler.cpp
  trace_event/json_input.cpp
  trace_event/known_lines.cpp
  trace_event/nesting.cpp
  trace_event/trace.cpp
  trace_event/trace_event_reader.cpp
  value.cpp)
target_include_directories(caliq_format
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}> $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_include_directories(caliq_format SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(caliq_format
  PUBLIC $<BUILD_INTERFACE:Boost::headers>
  PRIVATE fmt::fmt-header-only PkgConfig::zstd PkgConfig::zlib Threads::Threads)

caliq_unite_by_folder(caliq_format)

# The installed library: <caliq/format.hpp> and nothing else.
add_library(caliq_format_api SHARED api/file_writer.cpp api/read_file.cpp)
add_library(caliq::format ALIAS caliq_format_api)
set_target_properties(caliq_format_api PROPERTIES
  OUTPUT_NAME caliq-format EXPORT_NAME format VERSION ${PROJECT_VERSION} SOVERSION 0)
target_compile_features(caliq_format_api PUBLIC cxx_std_20)
target_include_directories(caliq_format_api PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(caliq_format_api PRIVATE caliq_format fmt::fmt-header-only)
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
