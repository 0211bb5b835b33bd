#include <algorithm>
#include <boost/algorithm/string/split.hpp>

#include "query/demangle.hpp"
#include "query/output/grid.hpp"
#include "query/output/hierarchy.hpp"
#include "query/output/survey.hpp"

namespace caliq {
namespace {

constexpr std::size_t default_column_width = 48;
constexpr std::string_view no_region = "(no region)";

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

class TreeFormatter final : public Formatter {
 public:
  explicit TreeFormatter(const FormatContext& context)
      : context_(context),
        grid_({.max_width = context.arguments.number("column-width", default_column_width),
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
  }

  void finish(Record globals) override {
    if (context_.arguments.has("print-globals")) out_.append(globals_table(globals));
    append_cell(out_, "Path", path_width_, Align::left);
    out_.append(grid_.titles() + '\n');
    for (std::vector<std::uint32_t> stack{0}; !stack.empty();) {
      const std::uint32_t index = stack.back();
      stack.pop_back();
      const Branch& branch = branches_[index];
      if (index != 0) print(branch, shown(hierarchy_.labels()[index]));
      stack.insert(stack.end(), branch.children.rbegin(), branch.children.rend());
    }
    if (!branches_[0].records.empty()) print(branches_[0], no_region);
    context_.output.write(out_.view());
  }

 private:
  struct Branch {
    std::size_t indent = 0;
    std::vector<std::uint32_t> children;
    std::vector<std::uint32_t> records;
  };

  [[nodiscard]] bool is_in_path(const Attribute& attribute) const {
    return (follows_nesting_ && attribute.is(property::nested)) ||
           std::any_of(path_names_.begin(), path_names_.end(),
                       [&](Name name) { return attribute.answers_to(name); });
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
      const auto found =
          std::find_if(attributes.begin(), attributes.end(), [&](const Attribute* attribute) {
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
  }

  void print_label(std::size_t indent, std::string_view label) {
    std::string text(std::min(indent, path_width_ - 2), ' ');
    text += indent < path_width_ ? shorten(label, path_width_ - indent) : "..";
    append_cell(out_, text, path_width_, Align::left);
  }

  void print(const Branch& branch, std::string_view label) {
    print_label(branch.indent, label);
    const bool has_several = branch.records.size() > 1;
    std::string mark;
    if (has_several) {
      const std::size_t start = out_.size();
      out_.append('\n');
      print_label(branch.indent, " |-");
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
  IdTable<std::unique_ptr<LineTemplate>> lines_;
  Buffer out_;
};

class TreeOrTable final : public Formatter {
 public:
  explicit TreeOrTable(const FormatContext& context) : context_(context) {}

  void prepare(const Result& result) override {
    const std::vector<const Attribute*> attributes = attributes_in(shapes_in(result.records));
    const bool has_paths =
        std::any_of(attributes.begin(), attributes.end(),
                    [](const Attribute* attribute) { return attribute->is(property::nested); });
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
