#include "format/imported_run.hpp"

#include <set>

#include "format/component.hpp"
#include "format/inheritance.hpp"

namespace caliq {
namespace {

constexpr std::uint32_t metric = property::as_value | property::aggregatable;

}  // namespace

ImportedAttributes::ImportedAttributes(Catalog::Editor& editor)
    : region(editor.attribute({"region", Type::string, property::nested})),
      time(editor.attribute({"time", Type::real, metric, {}, "sec"})),
      count(editor.attribute({"region.count", Type::uint64, metric})) {}

const Node* typed_node(Catalog::Editor& editor, const Node* parent, const Metadatum& item,
                       std::uint32_t properties) {
  if (const Value number = item.may_be_number ? parse_number(item.text) : Value())
    return editor.node(parent, editor.attribute({item.name, number.type, properties}), number);
  return editor.text_node(parent, editor.attribute({item.name, Type::string, properties}),
                          item.text);
}

void add_start_time(std::vector<Metadatum>& metadata, std::int64_t nanoseconds) {
  constexpr std::int64_t second = 1'000'000'000;
  metadata.insert(metadata.begin(), {{"starttime.sec", std::to_string(nanoseconds / second)},
                                     {"starttime.nsec", std::to_string(nanoseconds % second)}});
}

ImportedRun::ImportedRun(Catalog::Editor& editor, const ReadRequest& request,
                         const std::string& path, std::vector<Metadatum> metadata)
    : request_(request) {
  metadata.push_back({std::string(component_name), default_component(path), false});
  std::set<std::string_view> names;
  const Node* globals = nullptr;
  for (Metadatum& item : metadata) {
    // Records that have no time of their own would inherit these.
    if (item.name == "time" || item.name == "region.count") item.name.insert(0, "metadata.");
    if (!item.name.empty() && names.insert(item.name).second)
      globals = typed_node(editor, globals, item, property::global | property::skip_events);
  }
  run_ = {editor.name(path), {&editor.shape({&globals, 1}, {}), nullptr}};
  inherited_ = Inheritance(request).chain(editor, run_);
}

void ImportedRun::append(Batch& batch, std::span<const Record> records, bool is_last) {
  if (request_.definitions) {
    for (const Record& record : records) list_definitions(batch, *record.shape);
    list_definitions(batch, *run_.globals.shape);
  }
  append_records(batch, records);
  batch.add_span({run_, batch.row_count, is_last, inherited_});
}

void ImportedRun::list_definitions(Batch& batch, const Shape& shape) {
  const auto list = [&](const Node& start) {
    visit_in_definition_order(
        start,
        [&](const Node& node) { return node.id < builtin_nodes || is_listed_[node.id] != 0; },
        [&](const Node& node) {
          is_listed_[node.id] = 1;
          batch.definitions.push_back(&node);
        });
  };
  for (const Node* ref : shape.refs) list(*ref);
  for (const Attribute* column : shape.columns) list(*column->node);
}

}  // namespace caliq
