#include <algorithm>
#include <set>

#include "format/support/fill_in.hpp"
#include "query/output/formats.hpp"
#include "query/output/json_text.hpp"
#include "query/output/line_formatter.hpp"

namespace caliq {
namespace {

void write_typed(Buffer& out, Value value, const CellStyle& /*style*/) {
  append_json_value(out, value);
}

void write_quoted(Buffer& out, Value value, const CellStyle& /*style*/) {
  append_json_quoted(out, value);
}

enum class Layout : std::uint8_t { array, object, lines };

Layout layout_of(const FormatArguments& arguments) {
  if (arguments.has("split")) return Layout::lines;
  return arguments.has("object") && !arguments.has("records") ? Layout::object : Layout::array;
}

class JsonFormatter final : public LineFormatter {
 public:
  explicit JsonFormatter(const FormatContext& context)
      : LineFormatter(context),
        layout_(layout_of(context.arguments)),
        is_pretty_(context.arguments.has("pretty")),
        quotes_all_(context.arguments.has("quote-all")),
        merges_nested_(!context.arguments.has("separate-nested")) {}

 private:
  struct Member {
    std::string_view title;
    Field field;
  };

  [[nodiscard]] bool is_in_path(const Field& field) const {
    return merges_nested_ && !field.is_immediate() && field.attribute->is(property::nested);
  }

  [[nodiscard]] std::vector<Member> members_of(const Shape& shape) const {
    const Selection& selection = context_.selection;
    std::vector<Field> fields = fields_of(shape);
    std::vector<Member> members;
    for (const Field& field : fields) {
      const Attribute& attribute = *field.attribute;
      if (selection.shows_unasked(attribute) && selection.find(attribute) == nullptr &&
          !is_in_path(field)) {
        members.push_back({attribute.name.text(), field});
      }
    }
    const Shown* path_item = selection.path();
    Field path = path_of(shape);
    std::erase_if(path.levels, [&](const Node* node) {
      const Attribute& attribute = *node->attribute;
      const bool is_shown =
          selection.shows_unasked(attribute) || selection.find(attribute) != nullptr;
      return path_item == nullptr && !(merges_nested_ && is_shown);
    });
    if (!path.levels.empty())
      members.push_back({path_item != nullptr ? path_item->title() : "path", std::move(path)});
    std::ranges::reverse(fields);
    for (const Shown& item : selection.items) {
      const Field* field = item.is_path ? nullptr : find_field(fields, item.name);
      if (field != nullptr && !is_in_path(*field)) members.push_back({item.title(), *field});
    }
    return members;
  }

  /// Strings come first, and each kind is sorted by key. Of a repeated value the last is shown; two
  /// different things under one title are told apart by a suffix.
  void describe(const Shape& shape, LineTemplate& line) const override {
    const std::vector<Member> members = members_of(shape);
    struct Keyed {
      bool is_bare;
      std::string key;
      const Field* field;
    };
    std::vector<Keyed> keyed;
    std::map<std::string, const Attribute*> taken;
    const auto name_of = [](const Attribute* attribute) {
      return attribute != nullptr ? attribute->name : Name();
    };
    for (auto member = members.rbegin(); member != members.rend(); ++member) {
      const Field& field = member->field;
      std::string key = json_string(member->title);
      key.pop_back();
      auto entry = taken.try_emplace(key, field.attribute);
      while (!entry.second && name_of(entry.first->second) != name_of(field.attribute)) {
        entry = taken.try_emplace(key += "#2", field.attribute);
      }
      const bool is_bare = field.is_immediate() && !quotes_all_ && !is_text(field.attribute->type);
      if (entry.second) keyed.push_back({is_bare, std::move(key), &field});
    }
    if (keyed.empty()) return;
    std::ranges::sort(keyed, [](const Keyed& a, const Keyed& b) {
      return std::tie(a.is_bare, a.key) < std::tie(b.is_bare, b.key);
    });

    line.add_text(layout_ == Layout::lines ? "{" : ",\n{");
    for (const Keyed& member : keyed) {
      if (&member != &keyed.front()) line.add_text(",");
      if (is_pretty_) line.add_text("\n\t");
      line.add_text(member.key);
      line.add_text("\":");
      line.add_field(*member.field, {member.is_bare ? write_typed : write_quoted});
    }
    line.add_text(is_pretty_ ? "\n}" : "}");
    if (layout_ == Layout::lines) line.add_text("\n");
  }

  [[nodiscard]] bool leaves_nodes_to_template() const override { return true; }

  [[nodiscard]] std::size_t separator_size() const override {
    return layout_ == Layout::lines ? 0 : 2;
  }

  [[nodiscard]] std::string header() const override {
    return layout_ == Layout::array    ? "[\n"
           : layout_ == Layout::object ? "{\n\"records\": [\n"
                                       : "";
  }

  [[nodiscard]] std::string footer(Record globals) const override {
    if (layout_ != Layout::object) return layout_ == Layout::array ? "\n]\n" : "";
    const std::string_view indent = is_pretty_ ? "\t" : "";
    JsonMembers values;
    for (const auto& [name, text] : globals_as_text(globals)) values.add(name, json_string(text));
    JsonMembers attributes;
    for (const Attribute* attribute : context_.job.catalog.edit().attributes()) {
      if (is_described(*attribute)) attributes.add(attribute->name.text(), description(*attribute));
    }
    const std::string separator = fill_in(",\n{}", indent);
    return fill_in("\n],\n\"globals\": {{\n{}{}\n}},\n\"attributes\": {{{}{}\n}}\n}}\n",
                   values.empty() ? "" : indent, values.join(separator),
                   attributes.empty() ? "" : separator.substr(1), attributes.join(separator));
  }

  [[nodiscard]] bool is_described(const Attribute& attribute) const {
    const Selection& selection = context_.selection;
    const std::uint32_t id = attribute.node->id;
    if (id == Catalog::type_attribute_id || id == Catalog::properties_attribute_id) return false;
    return (selection.shows_all || selection.find(attribute) != nullptr) &&
           !attribute.is(property::hidden | (merges_nested_ ? property::nested : 0));
  }

  static std::string description(const Attribute& attribute) {
    JsonMembers members;
    members.add("is_global", attribute.is(property::global) ? "true" : "false");
    members.add("is_nested", attribute.is(property::nested) ? "true" : "false");
    for (const Node* node = attribute.node; node != nullptr; node = node->parent) {
      members.add(node->attribute->name.text(), json_string(to_string(node->value)));
    }
    return '{' + members.join(",") + '}';
  }

  const Layout layout_;
  const bool is_pretty_;
  const bool quotes_all_;
  const bool merges_nested_;
};

}  // namespace

const Format json_format{
    "json",
    {{"object"}, {"pretty"}, {"quote-all"}, {"separate-nested"}, {"records"}, {"split"}},
    ".json",
    "an array of objects; with globals and attributes (object), or one on each line (split)",
    [](const FormatArguments& arguments) {
      return FormatNeeds{.globals = layout_of(arguments) == Layout::object};
    },
    make_formatter<JsonFormatter>};

}  // namespace caliq
