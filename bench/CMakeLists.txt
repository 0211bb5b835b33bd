find_package(benchmark REQUIRED)

add_executable(engine_bench engine_bench.cpp)
target_link_libraries(engine_bench PRIVATE caliq_query fmt::fmt-header-only benchmark::benchmark_main)

add_executable(regions recorder/regions.cpp)
target_link_libraries(regions PRIVATE caliper Threads::Threads)
