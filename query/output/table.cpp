#include <algorithm>
#include <set>

#include "query/output/formats.hpp"
#include "query/output/grid.hpp"
#include "query/output/survey.hpp"

namespace caliq {
namespace {

constexpr std::size_t default_column_width = 60;

class TableFormatter final : public LineFormatter {
 public:
  explicit TableFormatter(const FormatContext& context)
      : LineFormatter(context),
        grid_({.max_width = context.arguments.number("column-width", default_column_width),
               .shows_all_levels = true,
               .aligns_addresses_right = false}) {}

  void survey(std::span<const Record> records, std::uint64_t first_position) override {
    for (const Shown& item : context_.selection.items) {
      if (!has_surveyed_ && (item.is_path || !context_.selection.shows_all))
        add_column(item.is_path ? Name() : item.name, item.title(), 0);
    }
    has_surveyed_ = true;
    if (context_.selection.shows_all) add_columns_as_they_appear(records, first_position);
    grid_.measure(records);
  }

  void prepare(const Result& result) override {
    survey(result.records, 0);
    if (context_.arguments.has("print-globals")) globals_ = globals_table(result.globals);
  }

 private:
  void add_column(Name name, std::string_view title, std::uint64_t first_record) {
    grid_.add_column(name, title);
    names_.insert(name.cell);
    trimmed_records_ =
        static_cast<std::uint32_t>(std::min<std::uint64_t>(first_record, UINT32_MAX));
    first_records_.push_back(trimmed_records_);
  }

  void add_columns_as_they_appear(std::span<const Record> records, std::uint64_t first_position) {
    const Selection& selection = context_.selection;
    const std::vector<FirstUse> shapes = shapes_in(records);
    std::set<Cell> missing;
    for (const Attribute* attribute : attributes_in(shapes)) {
      if (selection.shows_unasked(*attribute) && !names_.contains(attribute->name.cell))
        missing.insert(attribute->name.cell);
    }
    for (auto use = shapes.begin(); use != shapes.end() && !missing.empty(); ++use) {
      for (const Field& field : fields_of(*use->shape, selection)) {
        const Attribute& attribute = *field.attribute;
        if (missing.erase(attribute.name.cell) > 0)
          add_column(attribute.name, selection.title_of(attribute), first_position + use->position);
      }
    }
  }

  [[nodiscard]] std::string header() const override { return globals_ + grid_.titles() + '\n'; }

  void describe(const Shape& shape, LineTemplate& line) const override {
    grid_.describe(shape, line) ? line.add_text("\n") : void(line = {});
  }

  /// As in Caliper, a row stops short of the columns that first appear after it.
  void trim(std::uint32_t position, Buffer& out) const override {
    std::size_t size = out.size() - 1;
    for (std::size_t column = grid_.column_count();
         column-- > 0 && first_records_[column] > position;) {
      size -= grid_.width(column) + 1;
    }
    const bool is_blank = out.view().find_first_not_of(' ', size) == out.size() - 1;
    if (!is_blank) return;
    out.truncate(size);
    out.append('\n');
  }

  Grid grid_;
  std::vector<std::uint32_t> first_records_;
  std::set<Cell> names_;
  bool has_surveyed_ = false;
  std::string globals_;
};

}  // namespace

const Format table_format{"table",
                          {{"column-width", Parameter::Kind::number}, {"print-globals"}},
                          "",
                          "aligned columns",
                          [](const FormatArguments& arguments) {
                            return FormatNeeds{.globals = arguments.has("print-globals"),
                                               .surveys = true};
                          },
                          make_formatter<TableFormatter>};

}  // namespace caliq
