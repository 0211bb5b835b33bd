#include <algorithm>

#include "query/output/formats.hpp"
#include "query/output/line_formatter.hpp"

namespace caliq {
namespace {

void write_raw(Buffer& out, Value value, const CellStyle& /*style*/) {
  if (is_text(value.type)) return out.append(value.text());
  out.advance_to(write_cell(out.room(max_cell_chars), value.type, value.cell));
}

void write_printable(Buffer& out, Value value, const CellStyle& /*style*/) {
  out.append(printable(to_string(value)));
}

class ExpandFormatter final : public LineFormatter {
 public:
  using LineFormatter::LineFormatter;

 private:
  [[nodiscard]] bool leaves_nodes_to_template() const override { return true; }

  void describe(const Shape& shape, LineTemplate& line) const override {
    const Selection& selection = context_.selection;
    std::string_view separator;
    const auto add = [&](std::string_view title, const Field& field) {
      line.add_text(std::exchange(separator, ","));
      line.add_text(guard(title) + '=');
      line.add_field(field, {is_terminal_ ? write_printable : write_raw});
    };
    if (const Shown* item = selection.path()) {
      if (const Field path = path_of(shape); !path.levels.empty()) add(item->title(), path);
    }
    std::vector<Field> fields = fields_of(shape, selection);
    const auto is_node = [](const Field& field) { return !field.is_immediate(); };
    const auto nodes = std::ranges::find_if(fields, is_node);
    std::sort(nodes, std::find_if_not(nodes, fields.end(), is_node),
              [](const Field& a, const Field& b) {
                return a.ref != b.ref ? a.ref < b.ref : a.attribute->rank > b.attribute->rank;
              });
    for (const Field& field : fields) {
      if (const Shown* item = selection.find(*field.attribute)) {
        add(item->title(), field);
      } else if (selection.shows_all && !selection.excludes(*field.attribute)) {
        add(field.attribute->name.text(), field);
      }
    }
    if (!separator.empty()) line.add_text("\n");
  }
};

}  // namespace

const Format expand_format{"expand",
                           {},
                           "",
                           "name=value pairs, a record on each line",
                           [](const FormatArguments&) { return FormatNeeds(); },
                           make_formatter<ExpandFormatter>};

}  // namespace caliq
