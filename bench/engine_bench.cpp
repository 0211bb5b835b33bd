// The engine on one thread and in memory, per record: for tuning. compare.py times whole processes.

#include <benchmark/benchmark.h>

#include <random>

#include "format/support/fill_in.hpp"
#include "query/partial/partial.hpp"
#include "query/query.hpp"

namespace caliq {
namespace {

constexpr std::int64_t record_count = 500'000;

class NoOutput final : public Output {
 public:
  void write(std::string_view bytes) override { benchmark::DoNotOptimize(bytes); }
};

/// Thirty regions, visited nearly in turn.
std::string make_trace() {
  constexpr std::uint64_t regions = 30;
  std::string text =
      "__rec=node,id=20,attr=10,data=256,parent=3\n__rec=node,id=21,attr=8,data=region,parent=20\n"
      "__rec=node,id=22,attr=10,data=1,parent=2\n__rec=node,id=23,attr=8,data=step,parent=22\n"
      "__rec=node,id=24,attr=8,data=clock,parent=22\n__rec=node,id=25,attr=8,data=t,parent=22\n"
      "__rec=node,id=100,attr=21,data=main\n";
  for (std::uint64_t i = 1; i < regions; ++i) {
    text += fill_in("__rec=node,id={},attr=21,data=f{},parent={}\n", 100 + i, i, 100 + i / 3);
  }
  std::mt19937_64 random(1);
  for (std::uint64_t i = 0, region = 0, clock = 0; i < record_count; ++i) {
    region = (region + (random() % 10 == 0 ? 2 : 1)) % regions;
    const std::uint64_t elapsed = 100 * (region + 1) + random() % 64;
    text += fill_in("__rec=ctx,ref={},attr=23=24=25,data={}={}={}\n", 100 + region, i / 5000,
                    clock += elapsed, elapsed);
  }
  return text;
}

const Input& trace(bool is_compact) {
  static const Input text = memory_input("text", make_trace());
  static const Input compact = [] {
    StringOutput output;
    run_query(parse_query("format compact"), {text}, output);
    return memory_input("compact", output.text);
  }();
  return is_compact ? compact : text;
}

void query(benchmark::State& state, const char* text) {
  const Input& input = trace(state.range(0) != 0);
  NoOutput output;
  while (state.KeepRunning()) run_query(parse_query(text), {input}, output);
  state.SetItemsProcessed(state.iterations() * record_count);
  state.SetLabel(input.name);
}

/// What a rank does for each of its children. An item is a group.
void join_partial_results(benchmark::State& state) {
  constexpr std::int64_t children = 16;
  const calql::Query query = parse_query("select path,step,count(),sum(t),inclusive_sum(t)");
  const auto write = [&](const Supply& supply) {
    Catalog catalog;
    const Plan plan = bind(query, catalog, {});
    StringOutput output;
    write_partial(ReadOptions().job(catalog), {query, plan}, supply, output);
    return output.text;
  };
  const std::string partial = write({[](const Job& job, Stage& first) {
    ReadRequest request;
    request.all_columns = true;
    return read_inputs(job, {trace(true)}, request, first, {});
  }});
  while (state.KeepRunning()) write({{}, std::vector(children, source_of(partial))});
  constexpr std::int64_t groups = 3000;
  state.SetItemsProcessed(state.iterations() * children * groups);
}
BENCHMARK(join_partial_results)->Unit(benchmark::kMillisecond);

#define CALIQ_QUERY_BENCHMARK(name, text) \
  BENCHMARK_CAPTURE(query, name, text)->DenseRange(0, 1)->Unit(benchmark::kMillisecond)

CALIQ_QUERY_BENCHMARK(count, "select count() format table");
CALIQ_QUERY_BENCHMARK(by_path, "select sum(t),inclusive_sum(t) format tree");
CALIQ_QUERY_BENCHMARK(by_value, "select path,step,min(t),avg(t),variance(t) format json");
CALIQ_QUERY_BENCHMARK(filter, "select count() where t>1500 format table");
CALIQ_QUERY_BENCHMARK(json, "format json");
CALIQ_QUERY_BENCHMARK(sorted_table, "order by t format table");
CALIQ_QUERY_BENCHMARK(write_text, "format cali");
CALIQ_QUERY_BENCHMARK(write_compact, "format compact");

}  // namespace
}  // namespace caliq
