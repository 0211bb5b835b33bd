#include "query/listing.hpp"

#include <algorithm>

namespace caliq {
namespace {

/// A run's globals, with its file unless one of them has that name.
Record describe_run(Catalog::Editor& editor, const Run& run, const Attribute* file) {
  Record record =
      run.globals.shape != nullptr ? run.globals : Record{&editor.shape({}, {}), nullptr};
  record.for_each_entry([&](const Attribute& attribute, Value) {
    if (file != nullptr && attribute.name == file->name) file = nullptr;
  });
  if (file == nullptr) return record;
  std::vector<const Node*> refs{editor.text_node(nullptr, *file, run.file.text())};
  refs.insert(refs.end(), record.shape->refs.begin(), record.shape->refs.end());
  return {&editor.shape_like(*record.shape, refs), record.cells};
}

/// The file first, then the rest by name.
void select_all_globals(std::span<const Record> records, const Attribute* file, Plan& plan) {
  Selection& selection = plan.presentation->selection;
  std::map<std::string_view, Name> names;
  NodeMemo<bool> seen;
  const auto note = [&](const Attribute& attribute) {
    const bool is_file = file != nullptr && attribute.name == file->name;
    return !selection.excludes(attribute) &&
           names.try_emplace(is_file ? "" : attribute.name.text(), attribute.name).second;
  };
  for (const Record& record : records) {
    for (const Node* ref : record.shape->refs)
      seen.of(ref, [&](bool, const Node& node) { return note(*node.attribute); });
    for (const Attribute* attribute : record.shape->columns) note(*attribute);
  }
  selection.shows_all = false;
  selection.items.clear();
  for (const auto& [text, name] : names) selection.items.push_back({name});
  for (const Name name : plan.defined_by_let) selection.items.push_back({name});
}

Listing list_globals(const Job& job, const ReadOptions& options, std::vector<Input> inputs,
                     Plan& plan) {
  std::vector<Run> runs;
  Visit collect([&](Batch& batch) {
    for (const RunSpan& span : batch.runs) {
      if (span.ends) runs.push_back(span.run);
    }
  });
  ReadRequest request;
  request.runs = true;
  read_inputs(job, std::move(inputs), request, collect, options);

  Catalog::Editor editor = job.catalog.edit();
  // A run without globals would have no row otherwise.
  const bool shows_file =
      runs.size() != 1 || runs.front().globals.shape == nullptr || plan.request.file;
  const Attribute* file =
      shows_file ? &editor.attribute({"file", Type::string, property::skip_events}) : nullptr;
  Listing listing;
  for (const Run& run : runs) {
    listing.records.push_back(describe_run(editor, run, file));
    listing.run_ends.push_back({listing.records.size(), run});
  }
  if (plan.presentation->selection.shows_all && plan.aggregation() == nullptr)
    select_all_globals(listing.records, file, plan);
  return listing;
}

Listing list_attributes(const Job& job, const ReadOptions& options, std::vector<Input> inputs) {
  std::vector<const Node*> definitions;
  Visit collect([&](Batch& batch) {
    std::ranges::copy_if(batch.definitions, std::back_inserter(definitions),
                         [](const Node* node) { return node->defines != nullptr; });
  });
  ReadRequest request;
  request.definitions = true;
  read_inputs(job, std::move(inputs), request, collect, options);

  Catalog::Editor editor = job.catalog.edit();
  const Attribute& id = editor.attribute({"attribute.id", Type::uint64, property::as_value});
  Listing listing;
  IdTable<Record> made;
  for (const Node* definition : definitions) {
    Record& record = made[definition->id];
    if (record.shape == nullptr) {
      std::vector<const Attribute*> columns{&id};
      std::vector<Cell> cells{definition->id};
      for (const Node* node = definition; node != nullptr; node = node->parent) {
        if (!node->value) continue;
        columns.push_back(node->attribute);
        cells.push_back(node->value.cell);
      }
      record = editor.keep({&editor.shape({}, columns), cells.data()});
    }
    listing.records.push_back(record);
  }
  listing.run_ends.push_back({listing.records.size(), {}});
  return listing;
}

}  // namespace

Listing make_listing(const Job& job, const QueryOptions& options, std::vector<Input> inputs,
                     Plan& plan) {
  return options.subject == Subject::globals
             ? list_globals(job, options.read, std::move(inputs), plan)
             : list_attributes(job, options.read, std::move(inputs));
}

}  // namespace caliq
