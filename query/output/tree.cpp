#include <algorithm>
#include <array>
#include <boost/algorithm/string/split.hpp>
#include <cmath>

#include "query/demangle.hpp"
#include "query/output/call_tree.hpp"
#include "query/output/formats.hpp"
#include "query/output/grid.hpp"
#include "query/output/hierarchy.hpp"
#include "query/output/survey.hpp"
#include "query/output/terminal.hpp"
#include "query/output/value_place.hpp"
#include "query/usual_names.hpp"

namespace caliq {
namespace {

constexpr std::size_t default_path_width = 48;

FormatNeeds tree_needs(const FormatArguments& arguments) {
  FormatNeeds needs{
      .whole_result = true, .globals = arguments.has("print-globals"), .is_tree = true};
  boost::split(needs.names, arguments.text("path-attributes"), [](char c) { return c == ','; });
  std::erase(needs.names, "");
  const auto named = std::erase(needs.names, "path") + std::erase(needs.names, "prop:nested");
  needs.shows_path = named > 0 || needs.names.empty();
  return needs;
}

std::string shown(const Hierarchy::Label& label) {
  return printable(demangle(label.text));
}

/// Whether a column's values are parts of a whole, unlike a maximum or an iteration's number.
bool adds_up(std::string_view name) {
  constexpr std::array starts{"sum#",           "inclusive#",    "scale#",         "iscale#",
                              "percent_total#", "time.duration", "avg#inclusive#", "avg#sum#"};
  return name == "time" || name == "count" ||
         std::ranges::any_of(starts, [&](const char* start) { return name.starts_with(start); });
}

class TreeFormatter final : public Formatter {
 public:
  explicit TreeFormatter(const FormatContext& context)
      : context_(context),
        grid_({.max_width = context.arguments.number("column-width", default_path_width),
               .shows_all_levels = false,
               .aligns_addresses_right = true}) {
    const FormatNeeds needs = tree_needs(context.arguments);
    follows_nesting_ = needs.shows_path;
    for (const std::string& name : needs.names)
      path_names_.push_back(context.job.catalog.edit().name(name));
  }

  void prepare(const Result& result) override {
    records_ = result.records;
    choose_columns();
    grid_.measure(records_);
    grow(result.order);
    if (context_.output.is_terminal()) terminal_ = Terminal::find();
    if (terminal_) fit_terminal();
  }

  void finish(Record globals) override {
    if (context_.arguments.has("print-globals")) out_.append(globals_table(globals));
    Buffer titles;
    append_cell(titles, "Path", path_width_, Align::left);
    if (bar_cells_ > 0) titles.append(' ', bar_cells_ + Terminal::bar_margin);
    titles.append(grid_.titles());
    out_.append(terminal_ ? Terminal::bold(titles.view()) : titles.view());
    out_.append('\n');
    for (std::vector<std::uint32_t> stack{0}; !stack.empty();) {
      const std::uint32_t index = stack.back();
      stack.pop_back();
      const Branch& branch = branches_[index];
      if (index != 0) print(branch, shown(hierarchy_.labels()[index]));
      stack.insert(stack.end(), branch.children.rbegin(), branch.children.rend());
    }
    if (!branches_[0].records.empty()) print(branches_[0], no_region);
    if (dropped_columns_ > 0) {
      out_.append(Terminal::faint("Columns that do not fit: " + std::to_string(dropped_columns_) +
                                  ". A pipe or NO_COLOR=1 shows all.") +
                  '\n');
    }
    context_.output.write(out_.view());
  }

 private:
  struct Branch {
    std::size_t indent = 0;
    std::vector<std::uint32_t> children;
    std::vector<std::uint32_t> records;
    double own = 0;    ///< for the share bar
    double total = 0;  ///< with the children's
  };

  [[nodiscard]] bool is_in_path(const Attribute& attribute) const {
    return (follows_nesting_ && attribute.is(property::nested)) ||
           std::ranges::any_of(path_names_, [&](Name name) { return attribute.answers_to(name); });
  }

  void choose_columns() {
    const Selection& selection = context_.selection;
    const std::vector<const Attribute*> attributes = attributes_in(shapes_in(records_));
    if (selection.shows_all) {
      for (const Attribute* attribute : attributes) {
        const bool is_shown = selection.has_star ? !selection.excludes(*attribute)
                                                 : selection.shows_unasked(*attribute);
        if (is_shown && !is_in_path(*attribute))
          grid_.add_column(attribute->name, selection.title_of(*attribute));
      }
      return;
    }
    for (const Shown& item : selection.items) {
      if (item.is_path && !follows_nesting_) grid_.add_column({}, item.title());
      const auto found = std::ranges::find_if(attributes, [&](const Attribute* attribute) {
        return !item.is_path && attribute->answers_to(item.name);
      });
      if (found == attributes.end()) continue;
      if (is_in_path(**found)) {
        grid_.add_column(context_.job.catalog.edit().name(""), "");  // Caliper leaves this gap
      } else {
        grid_.add_column(item.name, item.alias.empty() ? selection.title_of(**found) : item.alias);
      }
    }
  }

  /// Siblings stand in the order of their subtrees' first records, which is how sorting works.
  void grow(std::span<const std::uint32_t> order) {
    Hierarchy::Route route(
        hierarchy_,
        [&](const Attribute& attribute) { return is_in_path(attribute) ? attribute.name : Name(); },
        display_text);
    branches_.resize(1);
    for (const std::uint32_t position : order) {
      const std::uint32_t index = route.follow(records_[position]);
      branches_.resize(hierarchy_.labels().size());
      branches_[index].records.push_back(position);
    }
    std::size_t widest = branches_[0].records.empty() ? 0 : no_region.size();
    for (std::uint32_t index = 1; index < branches_.size(); ++index) {
      const Hierarchy::Label& label = hierarchy_.labels()[index];
      branches_[label.parent].children.push_back(index);
      branches_[index].indent = label.parent != 0 ? branches_[label.parent].indent + 2 : 0;
      widest = std::max(widest, branches_[index].indent + display_width(shown(label)));
    }
    path_width_ = grid_.fit(widest);
    widest_path_ = std::max(widest, path_width_);
  }

  /// Sums the first column that adds up over each subtree, and gives the whole.
  double measure_shares() {
    std::size_t column = 0;
    while (column < grid_.column_count() && !adds_up(grid_.name(column).text())) ++column;
    if (column == grid_.column_count()) return 0;
    const bool is_inclusive = is_inclusive_name(grid_.name(column).text());
    Lookup values(grid_.name(column));
    for (std::size_t index = branches_.size(); index-- > 0;) {
      Branch& branch = branches_[index];
      for (const std::uint32_t position : branch.records) {
        const Record record = records_[position];
        if (const Value value = ValuePlace(values, *record.shape).number_in(record))
          branch.own += value.real();
      }
      branch.own = std::max(0.0, branch.own - (is_inclusive && index > 0 ? branch.total : 0));
      branch.total += branch.own;
      if (index > 0) branches_[hierarchy_.labels()[index].parent].total += branch.total;
    }
    // The root's row is for the records outside any region.
    return std::exchange(branches_[0].total, branches_[0].own);
  }

  /// Names give way first, down to a width that can be read; then the bar; then the last columns.
  void fit_terminal() {
    constexpr std::size_t least_path = 28;
    constexpr std::size_t least_bar = 8;
    constexpr std::size_t most_bar = 20;
    whole_ = measure_shares();
    const auto room_beside = [&](std::size_t taken) {
      return terminal_->columns -
             std::min(terminal_->columns, taken + 1 + display_width(grid_.titles()));
    };
    const std::size_t wanted = context_.arguments.has("column-width") ? path_width_ : widest_path_;
    const std::size_t least = std::min(wanted, least_path);
    for (; grid_.column_count() > 1 && room_beside(0) < least; ++dropped_columns_)
      grid_.drop_last_column();
    if (whole_ > 0 && std::isfinite(whole_) &&
        room_beside(least + Terminal::bar_margin) >= least_bar)
      bar_cells_ = std::clamp(room_beside(wanted + Terminal::bar_margin), least_bar, most_bar);
    const std::size_t bar = bar_cells_ > 0 ? bar_cells_ + Terminal::bar_margin : 0;
    path_width_ = std::min(wanted, std::max(room_beside(bar), least_bar));
  }

  void print_label(std::size_t indent, std::string_view label) {
    std::string text(std::min(indent, path_width_ - 2), ' ');
    text += indent < path_width_ ? shorten(label, path_width_ - indent) : "..";
    append_cell(out_, text, path_width_, Align::left);
  }

  void print(const Branch& branch, std::string_view label) {
    print_label(branch.indent, label);
    if (bar_cells_ > 0)
      out_.append(terminal_->share_bar(branch.own / whole_, branch.total / whole_, bar_cells_));
    const bool has_several = branch.records.size() > 1;
    std::string mark;
    if (has_several) {
      const std::size_t start = out_.size();
      out_.append('\n');
      print_label(std::min(branch.indent, path_width_ - 3), " |-");
      if (bar_cells_ > 0) out_.append(' ', bar_cells_ + Terminal::bar_margin);
      mark = out_.view().substr(start);
      out_.truncate(start);
    }
    for (const std::uint32_t position : branch.records) {
      const Record record = records_[position];
      out_.append(mark);
      std::unique_ptr<LineTemplate>& line = lines_[record.shape->id];
      if (!line) grid_.describe(*record.shape, *(line = std::make_unique<LineTemplate>()));
      line->print(record.cells, out_);
      if (!has_several) line.reset();
      write_if_full();
    }
    out_.append('\n');
    write_if_full();
  }

  void write_if_full() {
    if (out_.size() < (std::size_t{256} << 10)) return;
    context_.output.write(out_.view());
    out_.clear();
  }

  const FormatContext context_;
  Grid grid_;
  bool follows_nesting_ = true;
  std::vector<Name> path_names_;
  std::span<const Record> records_;
  Hierarchy hierarchy_;
  std::vector<Branch> branches_;  ///< by label; the root has the records outside any region
  std::size_t path_width_ = 0;
  std::size_t widest_path_ = 0;
  std::optional<Terminal> terminal_;
  double whole_ = 0;
  std::size_t bar_cells_ = 0;
  std::size_t dropped_columns_ = 0;
  IdTable<std::unique_ptr<LineTemplate>> lines_;
  Buffer out_;
};

class TreeOrTable final : public Formatter {
 public:
  explicit TreeOrTable(const FormatContext& context) : context_(context) {}

  void prepare(const Result& result) override {
    const std::vector<const Attribute*> attributes = attributes_in(shapes_in(result.records));
    const bool has_paths = std::ranges::any_of(
        attributes, [](const Attribute* attribute) { return attribute->is(property::nested); });
    chosen_ = (has_paths ? tree_format : table_format).make(context_);
    chosen_->prepare(result);
  }

  std::unique_ptr<Printer> printer() override { return chosen_->printer(); }
  void finish(Record globals) override { chosen_->finish(globals); }

 private:
  const FormatContext context_;
  std::unique_ptr<Formatter> chosen_;
};

}  // namespace

const Format tree_format{"tree",
                         {{"path-attributes", Parameter::Kind::text},
                          {"column-width", Parameter::Kind::number},
                          {"print-globals"}},
                         "",
                         "aligned columns beside the tree of regions, or of the given attributes",
                         tree_needs,
                         make_formatter<TreeFormatter>};

const Format tree_or_table_format{"", {}, "", "", tree_needs, make_formatter<TreeOrTable>};

}  // namespace caliq
