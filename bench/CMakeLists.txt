find_package(benchmark REQUIRED)

add_executable(engine_bench engine_bench.cpp)
target_link_libraries(engine_bench PRIVATE caliq_query fmt::fmt-header-only benchmark::benchmark_main)

add_executable(read_records sources/read_records.cpp)
target_link_libraries(read_records PRIVATE caliq::format)

add_executable(regions sources/regions.cpp)
target_link_libraries(regions PRIVATE caliper Threads::Threads)

if(CALIQ_MPI)
  add_executable(mpi_calls sources/mpi_calls.cpp)
  target_link_libraries(mpi_calls PRIVATE caliper MPI::MPI_CXX)
endif()

find_package(simdjson QUIET) # only as a peer, for views.py
if(simdjson_FOUND)
  add_executable(simdjson_rate EXCLUDE_FROM_ALL sources/simdjson_rate.cpp)
  target_link_libraries(simdjson_rate PRIVATE simdjson::simdjson)
endif()
