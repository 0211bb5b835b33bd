file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(caliq_query STATIC ${sources})
target_link_libraries(caliq_query
  PUBLIC caliq_calql caliq_format
  PRIVATE fmt::fmt-header-only PkgConfig::re2 PkgConfig::utf8proc Threads::Threads)

set_source_files_properties(partial/partial.cpp PROPERTIES
  COMPILE_DEFINITIONS CALIQ_VERSION="${PROJECT_VERSION}")

caliq_unite_by_folder(caliq_query)

include(${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
file(GLOB web_files CONFIGURE_DEPENDS output/web/*)
caliq_embed(caliq_query query/output/markup.hpp ${web_files})
