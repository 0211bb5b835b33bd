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
  inheritance.cpp
  io/buffered_stream.cpp
  io/bytes.cpp
  io/file.cpp
  io/input.cpp
  io/output.cpp
  io/stream.cpp
  reader.cpp
  support/arena.cpp
  support/hash.cpp
  text/dictionary.cpp
  text/line.cpp
  text/scanner.cpp
  text/text_reader.cpp
  text/text_writer.cpp
  text/values.cpp
  text/window.cpp
  value.cpp)
target_include_directories(caliq_format
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}> $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_include_directories(caliq_format SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(caliq_format
  PUBLIC $<BUILD_INTERFACE:Boost::headers>
  PRIVATE fmt::fmt-header-only PkgConfig::zstd ZLIB::ZLIB Threads::Threads)
