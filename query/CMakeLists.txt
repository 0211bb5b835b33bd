add_library(caliq_query STATIC
  aggregate/accumulator.cpp
  aggregate/aggregates.cpp
  aggregate/aggregation.cpp
  aggregate/grouper.cpp
  aggregate/groups.cpp
  aggregate/results.cpp
  aggregate/unify_keys.cpp
  bind/aggregation_binder.cpp
  bind/binder.cpp
  bind/calls.cpp
  bind/scope.cpp
  demangle.cpp
  exec/ordered_tasks.cpp
  exec/run_tally.cpp
  exec/scan.cpp
  exec/stage.cpp
  filter.cpp
  flags.cpp
  functions.cpp
  help.cpp
  in_memory.cpp
  listing.cpp
  lookup.cpp
  output/cali.cpp
  output/call_tree.cpp
  output/compact.cpp
  output/display.cpp
  output/expand.cpp
  output/fields.cpp
  output/flame_graph.cpp
  output/folded.cpp
  output/formats.cpp
  output/grid.cpp
  output/hierarchy.cpp
  output/json.cpp
  output/json_split.cpp
  output/json_text.cpp
  output/line_formatter.cpp
  output/markup.cpp
  output/report/html_format.cpp
  output/report/run_summary.cpp
  output/run_globals.cpp
  output/survey.cpp
  output/table.cpp
  output/template.cpp
  output/timeline/record_layout.cpp
  output/timeline/timeline.cpp
  output/timeline/trace_format.cpp
  output/tree.cpp
  predicate.cpp
  presentation.cpp
  query.cpp
  row_maker.cpp
  sort.cpp
  stat/statistics.cpp
  stat/storage_report.cpp
  transform.cpp
  widening.cpp)
target_link_libraries(caliq_query
  PUBLIC caliq_calql caliq_format
  PRIVATE fmt::fmt-header-only PkgConfig::utf8proc Threads::Threads)

include(${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
file(GLOB web_files CONFIGURE_DEPENDS output/web/*)
caliq_embed(caliq_query query/output/markup.hpp ${web_files})
