#include "query/in_memory.hpp"

#include "format/inheritance.hpp"
#include "query/pipeline.hpp"

namespace caliq {
namespace {

void run(const Job& job, const Plan& plan, const Table& input, Stage& last) {
  const RunEnd end{input.records.size(), {{}, input.globals}};
  const Node* inherited = [&] {
    Catalog::Editor editor = job.catalog.edit();
    return Inheritance(plan.request).chain(editor, end.run);
  }();
  Pipeline(job, plan, last).run([&](Stage& first) {
    feed(job, input.records, {&end, 1}, first, inherited);
  });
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

Table evaluate(const Job& job, const calql::Query& query, const Table& input) {
  Table result;
  result.globals = input.globals;
  Visit keep([&](Batch& batch) { result.add(batch, job.catalog); });
  run(job, bind(query, job.catalog, {}), input, keep);
  return result;
}

void print(const Job& job, const calql::Query& query, const Table& input, Output& output,
           const std::string& path) {
  const Plan plan = bind(query, job.catalog, {path, output.is_terminal()});
  run(job, plan, input, *make_presentation(job, *plan.presentation, output));
}

}  // namespace caliq
