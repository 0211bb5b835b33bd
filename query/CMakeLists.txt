add_library(caliq_query STATIC
  aggregate/accumulator.cpp
  aggregate/aggregates.cpp
  aggregate/aggregation.cpp
  aggregate/distinct_values.cpp
  aggregate/grouper.cpp
  aggregate/groups.cpp
  aggregate/percentiles.cpp
  aggregate/results.cpp
  aggregate/unify_keys.cpp
  arithmetic.cpp
  bind/aggregation_binder.cpp
  bind/binder.cpp
  bind/calls.cpp
  bind/expressions.cpp
  bind/pictures.cpp
  bind/scope.cpp
  collector.cpp
  column_adder.cpp
  cutoff.cpp
  demangle.cpp
  exec/ordered_tasks.cpp
  exec/resources.cpp
  exec/run_tally.cpp
  exec/scan.cpp
  exec/stage.cpp
  exec/varying_globals.cpp
  filter.cpp
  flags.cpp
  functions.cpp
  gate/estimate.cpp
  gate/gate.cpp
  gate/jobs.cpp
  gate/side.cpp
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
  output/terminal.cpp
  output/timeline/record_layout.cpp
  output/timeline/timeline.cpp
  output/timeline/trace_format.cpp
  output/timeline/visit_tracker.cpp
  output/tree.cpp
  output/typed_columns.cpp
  output/typed_rows.cpp
  partial/batch_state.cpp
  partial/partial.cpp
  partial/reduction.cpp
  partial/shared_query.cpp
  partial/shares.cpp
  partial/state_stream.cpp
  pattern.cpp
  pipeline.cpp
  predicate.cpp
  presentation.cpp
  query.cpp
  row_maker.cpp
  shorthands.cpp
  sort.cpp
  spilled_records.cpp
  stages/exclusive_time.cpp
  stages/held_run.cpp
  stages/narrow.cpp
  stages/pivot.cpp
  stages/reroot.cpp
  stages/run_columns.cpp
  stat/description.cpp
  stat/statistics.cpp
  stat/storage_report.cpp
  transform.cpp
  widening.cpp
  workflow.cpp)
target_link_libraries(caliq_query
  PUBLIC caliq_calql caliq_format
  PRIVATE fmt::fmt-header-only PkgConfig::re2 PkgConfig::utf8proc Threads::Threads)

set_source_files_properties(partial/partial.cpp PROPERTIES
  COMPILE_DEFINITIONS CALIQ_VERSION="${PROJECT_VERSION}")

caliq_unite_by_folder(caliq_query)

include(${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
file(GLOB web_files CONFIGURE_DEPENDS output/web/*)
caliq_embed(caliq_query query/output/markup.hpp ${web_files})
