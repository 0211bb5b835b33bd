#include <fmt/ranges.h>

#include <algorithm>

#include "format/support/fill_in.hpp"
#include "query/output/formats.hpp"
#include "query/output/hierarchy.hpp"
#include "query/output/json_text.hpp"
#include "query/output/survey.hpp"
#include "query/output/value_place.hpp"

namespace caliq {
namespace {

/// The layout that Hatchet reads: rows of values and of indexes into a list of nodes.
class JsonSplitFormatter final : public Formatter {
 public:
  explicit JsonSplitFormatter(const FormatContext& context) : context_(context) {}

  void survey(std::span<const Record> records, std::uint64_t /*first_position*/) override {
    for (const Attribute* attribute : attributes_in(shapes_in(records)))
      attributes_.try_emplace(attribute->name.text(), attribute);
  }

  void prepare(const Result& result) override {
    survey(result.records, 0);
    choose_columns();
    context_.output.write("{\n  \"data\": [");
  }

  std::unique_ptr<Printer> printer() override { return std::make_unique<RowPrinter>(*this); }

  void finish(Record globals) override {
    JsonMembers members;
    members.add("data", "");
    std::vector<std::string> titles;
    std::vector<std::string> descriptions;
    for (const SplitColumn& column : columns_) {
      titles.push_back(' ' + json_string(column.title.text()));
      descriptions.push_back(description(column));
    }
    members.add("columns", fill_in("[{} ]", fmt::join(titles, ",")));
    members.add("column_metadata",
                fill_in("[{}{} ]", fmt::join(descriptions, ","), columns_.empty() ? "" : " "));
    members.add("nodes", nodes());
    for (const auto& [name, text] : globals_as_text(globals)) members.add(name, json_string(text));
    const std::string rest = members.join(",\n  ");
    context_.output.write(fill_in("\n  ]{}\n}}\n", std::string_view(rest).substr(rest.find(','))));
  }

 private:
  struct SplitColumn {
    Name title;
    std::vector<const Attribute*> attributes;
    std::unique_ptr<Hierarchy::Route> route;  ///< null for a column of values
  };

  /// Nodes are numbered in order, and then the rows are spelled side by side.
  class RowPrinter final : public Printer {
   public:
    explicit RowPrinter(JsonSplitFormatter& owner) : owner_(owner) {
      for (const SplitColumn& column : owner.columns_) {
        lookups_.emplace_back(column.attributes.front()->name);
        if (column.route) routes_.push_back(column.route.get());
      }
    }

    void print(const Slice& slice, Turn& turn) override {
      if (slice.records.empty()) return;
      labels_.clear();
      turn.in_order(Gate::define, [&] {
        for (const Record record : slice.records) {
          for (Hierarchy::Route* route : routes_) labels_.push_back(route->follow(record));
        }
      });
      out_.clear();
      next_label_ = 0;
      for (const Record record : slice.records) write_row(record);
      turn.in_order(Gate::commit, [&] {
        owner_.context_.output.write(
            out_.view().substr(std::exchange(owner_.has_rows_, true) ? 0 : 1));
      });
    }

   private:
    /// With a comma before it.
    void write_row(Record record) {
      out_.append(",\n    [ ");
      const std::span<const ValuePlace> places = places_in(*record.shape);
      for (std::size_t column = 0; column < places.size(); ++column) {
        if (column > 0) out_.append(", ");
        const Value value =
            owner_.columns_[column].route ? next_node_index() : places[column].in(record);
        if (!value) {
          out_.append("null");
        } else {
          is_number(value.type) ? append_json_value(out_, value) : append_json_quoted(out_, value);
        }
      }
      out_.append(" ]");
    }

    Value next_node_index() {
      const std::uint32_t label = labels_[next_label_++];
      return label != 0 ? Value::of(std::uint64_t{label - 1}) : Value();
    }

    std::span<const ValuePlace> places_in(const Shape& shape) {
      ValuePlace*& places = places_[shape.id];
      if (places == nullptr) {
        places = arena_.filled(lookups_.size(), ValuePlace());
        for (std::size_t column = 0; column < lookups_.size(); ++column) {
          if (!owner_.columns_[column].route) places[column] = {lookups_[column], shape};
        }
      }
      return {places, lookups_.size()};
    }

    JsonSplitFormatter& owner_;
    std::vector<Lookup> lookups_;
    std::vector<Hierarchy::Route*> routes_;
    Arena arena_;
    IdTable<ValuePlace*> places_;  ///< by shape
    std::vector<std::uint32_t> labels_;
    std::size_t next_label_ = 0;
    Buffer out_;
  };

  void add_column(std::string_view title, std::vector<const Attribute*> attributes, bool is_value) {
    Catalog::Editor editor = context_.job.catalog.edit();
    std::string unique(title);
    const auto is_taken = [&](const SplitColumn& column) { return column.title.text() == unique; };
    while (std::ranges::any_of(columns_, is_taken)) unique += "#2";
    const Name kind = editor.name(unique);
    const auto kind_of = [kind, attributes](const Attribute& attribute) {
      const auto is_it = [&](const Attribute* own) { return own->name == attribute.name; };
      return std::ranges::any_of(attributes, is_it) ? kind : Name();
    };
    columns_.push_back(
        {kind, std::move(attributes),
         is_value ? nullptr : std::make_unique<Hierarchy::Route>(hierarchy_, kind_of, to_string)});
  }

  /// By name, with the path last. What was asked for by name has a column even if no row has it.
  void choose_columns() {
    const Selection& selection = context_.selection;
    for (const Attribute* attribute : context_.job.catalog.edit().attributes()) {
      if (selection.find(*attribute) != nullptr ||
          (selection.path() != nullptr && attribute->is(property::nested))) {
        attributes_.try_emplace(attribute->name.text(), attribute);
      }
    }
    std::vector<const Attribute*> nested;
    for (const auto& [name, attribute] : attributes_) {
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
    std::ranges::stable_partition(
        columns_, [](const SplitColumn& column) { return column.title.text() == "Node order"; });
    if (!nested.empty())
      add_column(selection.path() != nullptr ? selection.path()->title() : "path", nested, false);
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
      text += fill_in(R"({} {{ "label": {}, "column": {})", index > 1 ? "," : "",
                      json_string(label.text), json_string(label.kind.text()));
      text += label.parent != 0 ? fill_in(", \"parent\": {} }}", label.parent - 1) : " }";
    }
    return text + " ]";
  }

  const FormatContext context_;
  std::map<std::string_view, const Attribute*> attributes_;
  Hierarchy hierarchy_;
  std::vector<SplitColumn> columns_;
  bool has_rows_ = false;
};

}  // namespace

const Format json_split_format{
    "json-split",
    {},
    "",
    "rows, columns and a list of nodes, as Hatchet reads them",
    [](const FormatArguments&) { return FormatNeeds{.globals = true, .surveys = true}; },
    make_formatter<JsonSplitFormatter>};

}  // namespace caliq
