#include "format/imported_run.hpp"

#include <set>

#include "format/component.hpp"
#include "format/inheritance.hpp"
#include "format/segments.hpp"

namespace caliq {
namespace {

constexpr std::uint32_t metric = property::as_value | property::aggregatable;

Value number_in(const Metadatum& item) {
  return item.may_be_number ? parse_number(item.text) : Value();
}

const Attribute& attribute_for(Catalog::Editor& editor, const Metadatum& item,
                               std::uint32_t properties) {
  const Value number = number_in(item);
  return editor.attribute({item.name, number ? number.type : Type::string, properties});
}

const Node* node_for(Catalog::Editor& editor, const Node* parent, const Attribute& attribute,
                     const Metadatum& item) {
  return is_text(attribute.type) ? editor.text_node(parent, attribute, item.text)
                                 : editor.node(parent, attribute, number_in(item));
}

}  // namespace

ImportedAttributes::ImportedAttributes(Catalog::Editor& editor)
    : region(editor.attribute({"region", Type::string, property::nested})),
      time(editor.attribute({"time", Type::real, metric, {}, "sec"})),
      count(editor.attribute({"region.count", Type::uint64, metric})) {}

const Node* with_detail(Catalog::Editor& editor, const ReadRequest& request, const Node* parent,
                        const Metadatum& item) {
  const Attribute& attribute = attribute_for(editor, item, property::skip_events);
  const bool is_ignored =
      request.context && !request.all_context && !attribute.is_meant_by(*request.context);
  return is_ignored ? parent : node_for(editor, parent, attribute, item);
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
    if (item.name.empty() || !names.insert(item.name).second) continue;
    constexpr std::uint32_t properties = property::global | property::skip_events;
    globals = node_for(editor, globals, attribute_for(editor, item, properties), item);
  }
  run_ = {editor.name(path), {&editor.shape({&globals, 1}, {}), nullptr}};
  inherited_ = Inheritance(request).chain(editor, run_);
}

void ImportedRows::add_to(Batch& batch) const {
  add_segments(batch, records, first_row);
}

ImportedRows ImportedRun::claim(Batch& batch, std::vector<Record> records, bool is_last) {
  if (request_.definitions) {
    for (const Record& record : records) list_definitions(batch, *record.shape);
    list_definitions(batch, *run_.globals.shape);
  }
  const std::uint32_t first_row = batch.row_count;
  batch.row_count += static_cast<std::uint32_t>(records.size());
  batch.add_span({run_, batch.row_count, is_last, inherited_});
  return {std::move(records), first_row};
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
