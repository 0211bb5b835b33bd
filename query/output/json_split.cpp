#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "query/output/formats.hpp"
#include "query/output/hierarchy.hpp"
#include "query/output/json_text.hpp"
#include "query/output/survey.hpp"

namespace caliq {
namespace {

/// The layout that Hatchet reads: rows of values and of indexes into a list of nodes.
class JsonSplitFormatter final : public Formatter {
 public:
  explicit JsonSplitFormatter(const FormatContext& context) : context_(context) {}

  void prepare(const Result& result) override {
    result_ = result;
    choose_columns();
  }

  void finish(Record globals) override {
    out_.append("{\n  \"data\": [");
    std::string_view separator = "\n    [ ";
    for (const std::uint32_t position : result_.order) {
      out_.append(std::exchange(separator, ",\n    [ "));
      write_row(result_.records[position]);
      out_.append(" ]");
      if (out_.size() > (std::size_t{256} << 10)) flush();
    }

    JsonMembers members;
    members.add("data", "");
    std::vector<std::string> titles;
    std::vector<std::string> descriptions;
    for (const SplitColumn& column : columns_) {
      titles.push_back(' ' + json_string(column.title.text()));
      descriptions.push_back(description(column));
    }
    members.add("columns", fmt::format("[{} ]", fmt::join(titles, ",")));
    members.add("column_metadata",
                fmt::format("[{}{} ]", fmt::join(descriptions, ","), columns_.empty() ? "" : " "));
    members.add("nodes", nodes());
    for (const auto& [name, text] : globals_as_text(globals)) members.add(name, json_string(text));
    const std::string rest = members.join(",\n  ");
    out_.append("\n  ]");
    out_.append(std::string_view(rest).substr(rest.find(',')));
    out_.append("\n}\n");
    flush();
  }

 private:
  struct SplitColumn {
    Name title;
    std::vector<const Attribute*> attributes;
    std::unique_ptr<Hierarchy::Route> route;  ///< null for a column of values
    Lookup lookup;
  };

  void add_column(std::string_view title, std::vector<const Attribute*> attributes, bool is_value) {
    Catalog::Editor editor = context_.job.catalog.edit();
    std::string unique(title);
    const auto is_taken = [&](const SplitColumn& column) { return column.title.text() == unique; };
    while (std::any_of(columns_.begin(), columns_.end(), is_taken)) unique += "#2";
    const Name kind = editor.name(unique);
    const auto kind_of = [kind, attributes](const Attribute& attribute) {
      const auto is_it = [&](const Attribute* own) { return own->name == attribute.name; };
      return std::any_of(attributes.begin(), attributes.end(), is_it) ? kind : Name();
    };
    Lookup lookup(attributes.front()->name);
    columns_.push_back(
        {kind, std::move(attributes),
         is_value ? nullptr : std::make_unique<Hierarchy::Route>(hierarchy_, kind_of, to_string),
         std::move(lookup)});
  }

  /// By name, with the path last. What was asked for by name has a column even if no row has it.
  void choose_columns() {
    const Selection& selection = context_.selection;
    std::map<std::string_view, const Attribute*> attributes;
    for (const Attribute* attribute : attributes_in(shapes_in(result_.records))) {
      attributes.try_emplace(attribute->name.text(), attribute);
    }
    for (const Attribute* attribute : context_.job.catalog.edit().attributes()) {
      if (selection.find(*attribute) != nullptr ||
          (selection.path() != nullptr && attribute->is(property::nested))) {
        attributes.try_emplace(attribute->name.text(), attribute);
      }
    }
    std::vector<const Attribute*> nested;
    for (const auto& [name, attribute] : attributes) {
      const Shown* item = selection.find(*attribute);
      const bool is_shown = item != nullptr || selection.shows_unasked(*attribute);
      if (attribute->is(property::nested)) {
        if (is_shown || selection.path() != nullptr) nested.push_back(attribute);
      } else if (is_shown) {
        add_column(item != nullptr ? item->title() : name, {attribute},
                   attribute->is(property::as_value));
      }
    }
    // Hatchet takes the first column for this one.
    std::stable_partition(columns_.begin(), columns_.end(), [](const SplitColumn& column) {
      return column.title.text() == "Node order";
    });
    if (!nested.empty())
      add_column(selection.path() != nullptr ? selection.path()->title() : "path", nested, false);
  }

  void write_row(Record record) {
    for (SplitColumn& column : columns_) {
      if (&column != &columns_.front()) out_.append(", ");
      const Value value =
          column.route ? node_index(column.route->follow(record)) : value_of(column, record);
      if (!value) {
        out_.append("null");
      } else {
        is_number(value.type) ? append_json_value(out_, value) : append_json_quoted(out_, value);
      }
    }
  }

  static Value node_index(std::uint32_t label) {
    return label != 0 ? Value::of(std::uint64_t{label - 1}) : Value();
  }

  static Value value_of(SplitColumn& column, Record record) {
    if (const std::size_t slot = column.lookup.slot(*record.shape); slot != Lookup::no_slot)
      return record.value(slot);
    const Node* node = column.lookup.node(*record.shape, nullptr);
    return node != nullptr ? node->value : Value();
  }

  static std::string description(const SplitColumn& column) {
    JsonMembers members;
    members.add("is_value", column.route ? "false" : "true");
    const Node* item =
        column.attributes.size() == 1 ? column.attributes.front()->node->parent : nullptr;
    for (; item != nullptr; item = item->parent) {
      if (is_builtin(*item->attribute) || item->attribute->is(property::hidden)) continue;
      members.add(item->attribute->name.text(), json_string(to_string(item->value)));
    }
    return " { " + members.join(", ") + " }";
  }

  [[nodiscard]] std::string nodes() const {
    std::string text = "[";
    for (std::size_t index = 1; index < hierarchy_.labels().size(); ++index) {
      const Hierarchy::Label& label = hierarchy_.labels()[index];
      text += fmt::format(R"({} {{ "label": {}, "column": {})", index > 1 ? "," : "",
                          json_string(label.text), json_string(label.kind.text()));
      text += label.parent != 0 ? fmt::format(", \"parent\": {} }}", label.parent - 1) : " }";
    }
    return text + " ]";
  }

  void flush() {
    context_.output.write(out_.view());
    out_.clear();
  }

  const FormatContext context_;
  Result result_;
  Hierarchy hierarchy_;
  std::vector<SplitColumn> columns_;
  Buffer out_;
};

}  // namespace

const Format json_split_format{
    "json-split",
    {},
    "",
    "rows, columns and a list of nodes, as Hatchet reads them",
    [](const FormatArguments&) { return FormatNeeds{.whole_result = true, .globals = true}; },
    make_formatter<JsonSplitFormatter>};

}  // namespace caliq
