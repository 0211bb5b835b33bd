#include "query/in_memory.hpp"

#include "format/inheritance.hpp"
#include "query/partial/reduction.hpp"
#include "query/pipeline.hpp"

namespace caliq {
namespace {

void run(const Job& job, BoundQuery bound, const Table& input, Stage& last, Peers* peers) {
  // The other ranks' run never ends, and so has no say in the globals.
  const bool leads = peers == nullptr || peers->rank == 0;
  const RunEnd end{leads ? input.records.size() : ~std::size_t{0}, {{}, input.globals}};
  const auto records = [&](const Job& own, Stage& first) {
    const Node* inherited = [&] {
      Catalog::Editor editor = job.catalog.edit();
      return Inheritance(bound.plan.request).chain(editor, end.run);
    }();
    feed(own, input.records, {&end, 1}, first, inherited);
    return InputExtent{input.records.size(), leads ? 1U : 0U};
  };
  if (peers != nullptr) return reduce(job, bound, records, last, *peers);
  Pipeline(job, bound.plan, last).run([&](Stage& first) { records(job, first); });
}

}  // namespace

void Table::add(Batch& batch, Catalog& catalog) {
  batch.load_rows();
  std::vector<Record> rows(batch.row_count);
  Catalog::Editor editor = catalog.edit();
  for (const Segment& segment : batch.segments) {
    const auto columns = segment.shape->columns;
    for (std::uint32_t i = 0; i < segment.size; ++i) {
      Cell* cells = arena.allocate<Cell>(columns.size());
      for (std::size_t slot = 0; slot < columns.size(); ++slot)
        cells[slot] = editor.keep(Value{columns[slot]->type, segment.columns[slot][i]}).cell;
      rows[segment.rows[i]] = {segment.shape, cells};
    }
  }
  for (const Record& row : rows) {
    if (row.shape != nullptr) records.push_back(row);
  }
}

Table evaluate(const Job& job, const calql::Query& query, const Table& input, Peers* peers) {
  Table result;
  result.globals = input.globals;
  Visit keep([&](Batch& batch) { result.add(batch, job.catalog); });
  run(job, {query, bind(query, job.catalog, {})}, input, keep, peers);
  return result;
}

void print(const Job& job, const calql::Query& query, const Table& input, Output& output,
           const std::string& path, Peers* peers) {
  const Plan plan = bind(query, job.catalog, {path, output.is_terminal()});
  run(job, {query, plan}, input, *make_presentation(job, *plan.presentation, output), peers);
}

}  // namespace caliq
