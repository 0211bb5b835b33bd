// The formats for other programs: csv, jsonl and markdown. Columns are in the order of SELECT,
// values keep their types and all their digits, and a nested attribute that is named keeps its
// name.

#include <algorithm>
#include <set>

#include "query/output/formats.hpp"
#include "query/output/json_text.hpp"
#include "query/output/line_formatter.hpp"
#include "query/output/survey.hpp"
#include "query/output/typed_columns.hpp"

namespace caliq {
namespace {

using WriteValue = void (*)(Buffer& out, Value value, const CellStyle& style);

class TypedFormatter : public LineFormatter {
 public:
  using LineFormatter::LineFormatter;

  void survey(std::span<const Record> records, std::uint64_t /*first_position*/) final {
    for (const FirstUse& use : shapes_in(records)) {
      for (Shown& column : typed_columns(*use.shape, context_.selection)) {
        if (column.is_path) has_path_ = true;
        if (!column.is_path && seen_names_.insert(column.name.cell).second)
          seen_.push_back(std::move(column));
      }
      for (const Field& field : fields_of(*use.shape)) {
        if (!is_number(field.attribute->type) || field.levels.size() > 1)
          text_names_.insert({field.attribute->name.cell, field.attribute->second_name.cell});
      }
    }
  }

  void prepare(const Result& result) final { survey(result.records, 0); }

 protected:
  /// Those of all records; after the survey, unless SELECT lists them.
  [[nodiscard]] std::vector<Shown> columns() const {
    const Selection& selection = context_.selection;
    if (!selection.shows_all) return selection.items;
    std::vector<Shown> columns = seen_;
    if (has_path_) columns.insert(columns.begin(), path_column(selection));
    return columns;
  }

  /// Calls `before(index, has_value)` for each column, then adds its value. Says if any had one.
  template <class Before>
  bool add_values(const Shape& shape, const std::vector<Shown>& columns, WriteValue write,
                  LineTemplate& line, const Before& before) const {
    const std::vector<Field> fields = typed_fields(shape, columns);
    bool has_any = false;
    for (std::size_t index = 0; index < columns.size(); ++index) {
      const Field& field = fields[index];
      const bool has_value = field.is_immediate() || !field.levels.empty();
      has_any |= has_value;
      before(index, has_value);
      if (field.is_immediate()) {
        line.add_cell(field, {write});
      } else if (has_value) {
        const Value value = typed_value(columns[index], field);
        line.add_text(value ? written(write, value) : written(write, field.text()));
      }
    }
    return has_any;
  }

  static std::string written(WriteValue write, Value value) {
    Buffer out;
    write(out, value, {write});
    return std::string(out.view());
  }

  static std::string written(WriteValue write, std::string_view text) {
    Arena arena(text.size() + 16);
    return written(write, Value{Type::string, store_text(arena, text)});
  }

  [[nodiscard]] bool holds_numbers(const Shown& column) const {
    return !column.is_path && !text_names_.contains(column.name.cell);
  }

 private:
  std::vector<Shown> seen_;
  std::set<Cell> seen_names_;
  std::set<Cell> text_names_;
  bool has_path_ = false;
};

void write_number(Buffer& out, Value value) {
  out.advance_to(write_cell(out.room(max_cell_chars), value.type, value.cell));
}

/// A spreadsheet runs a cell that starts like a formula, even in quotes, unless an apostrophe
/// leads.
template <bool IsTerminal>
void write_csv(Buffer& out, Value value, const CellStyle& /*style*/) {
  if (!is_text(value.type)) return write_number(out, value);
  const std::string text = IsTerminal ? printable(value.text()) : std::string(value.text());
  const std::size_t first = text.find_first_not_of(" \n");
  const bool could_run =
      first != std::string::npos && std::string_view("=+-@\t\r").contains(text[first]);
  const bool needs_quotes =
      text.empty() || could_run || text.find_first_of(",;\"\r\n\t") != std::string::npos;
  if (!needs_quotes) return out.append(text);
  out.append(could_run ? "\"'" : "\"");
  for (const char c : text) out.append(c, c == '"' ? 2 : 1);
  out.append('"');
}

class CsvFormatter final : public TypedFormatter {
 public:
  using TypedFormatter::TypedFormatter;

 private:
  [[nodiscard]] WriteValue writer() const {
    return is_terminal_ ? write_csv<true> : write_csv<false>;
  }
  [[nodiscard]] const char* line_end() const { return is_terminal_ ? "\n" : "\r\n"; }

  [[nodiscard]] std::string header() const override {
    std::string text;
    for (const std::string& title : distinct_titles(columns()))
      text += (text.empty() ? "" : ",") + written(writer(), title);
    return text.empty() ? text : text + line_end();
  }

  void describe(const Shape& shape, LineTemplate& line) const override {
    const auto separate = [&](std::size_t index, bool) { line.add_text(index > 0 ? "," : ""); };
    add_values(shape, columns(), writer(), line, separate) ? line.add_text(line_end())
                                                           : void(line = {});
  }
};

class JsonLinesFormatter final : public TypedFormatter {
 public:
  using TypedFormatter::TypedFormatter;

 private:
  void describe(const Shape& shape, LineTemplate& line) const override {
    const std::vector<Shown> columns = typed_columns(shape, context_.selection);
    const std::vector<std::string> titles = distinct_titles(columns);
    const char* separator = "{";
    const auto add_key = [&](std::size_t index, bool has_value) {
      if (has_value)
        line.add_text(std::exchange(separator, ",") + json_string(titles[index]) + ':');
    };
    const WriteValue write = [](Buffer& out, Value value, const CellStyle&) {
      append_json_value(out, value);
    };
    if (add_values(shape, columns, write, line, add_key)) line.add_text("}\n");
  }
};

void write_markdown(Buffer& out, Value value, const CellStyle& /*style*/) {
  if (!is_text(value.type)) return write_number(out, value);
  for (const char c : printable(value.text())) {
    if (std::string_view("\\`*_[]<>|&~$!@").contains(c)) out.append('\\');
    out.append(c);
  }
}

class MarkdownFormatter final : public TypedFormatter {
 public:
  using TypedFormatter::TypedFormatter;

 private:
  [[nodiscard]] std::string header() const override {
    const std::vector<Shown> all = columns();
    std::string titles = "|";
    std::string rule = "|";
    for (const std::string& title : distinct_titles(all))
      titles += ' ' + written(write_markdown, title) + " |";
    for (const Shown& column : all) rule += holds_numbers(column) ? " ---: |" : " --- |";
    return all.empty() ? "" : titles + '\n' + rule + '\n';
  }

  void describe(const Shape& shape, LineTemplate& line) const override {
    const auto separate = [&](std::size_t index, bool) { line.add_text(index > 0 ? " | " : "| "); };
    add_values(shape, columns(), write_markdown, line, separate) ? line.add_text(" |\n")
                                                                 : void(line = {});
  }
};

}  // namespace

const Format csv_format{
    "csv",
    {},
    ".csv",
    "comma-separated values (RFC 4180) that no spreadsheet runs as formulas",
    [](const FormatArguments&) { return FormatNeeds{.surveys_without_list = true}; },
    make_formatter<CsvFormatter>};

const Format jsonl_format{"jsonl",
                          {},
                          ".jsonl",
                          "a JSON object with typed values on each line",
                          [](const FormatArguments&) { return FormatNeeds(); },
                          make_formatter<JsonLinesFormatter>};

const Format markdown_format{"markdown",
                             {},
                             ".md",
                             "a Markdown table",
                             [](const FormatArguments&) { return FormatNeeds{.surveys = true}; },
                             make_formatter<MarkdownFormatter>};

}  // namespace caliq
