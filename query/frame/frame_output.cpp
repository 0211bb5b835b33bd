#include "query/frame/frame_output.hpp"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <numeric>
#include <shared_mutex>

#include "format/support/hash.hpp"
#include "format/support/intern_table.hpp"
#include "query/bind/calls.hpp"
#include "query/bind/pictures.hpp"
#include "query/frame/draft.hpp"
#include "query/output/formats.hpp"
#include "query/output/typed_columns.hpp"
#include "query/path_labels.hpp"

namespace caliq {
namespace {

/// Queries reserve its name, and it is ranked last, so it changes no result.
const Attribute& path_label(Catalog& catalog) {
  Catalog::Editor editor = catalog.edit();
  editor.rank_last(editor.name("path"));
  return editor.attribute({"path", Type::string, property::nested | property::hidden});
}

/// Threads claim their rows in order, and then fill them side by side.
class FrameFormatter final : public Formatter {
 public:
  FrameFormatter(const FormatContext& context, PackedFrame& frame)
      : job_(context.job),
        selection_(context.selection),
        frame_(frame),
        label_(path_label(context.job.catalog)) {}

  std::unique_ptr<Printer> printer() override { return std::make_unique<RowWriter>(*this); }

  void finish(Record /*globals*/) override {
    const std::vector<Shown>& shown = selection_.shows_all ? seen_ : selection_.items;
    drafts_.resize(shown.size());
    std::vector<std::size_t> order(shown.size());
    std::ranges::iota(order, 0);
    if (selection_.shows_all)
      std::ranges::stable_partition(order, [&](auto i) { return shown[i].is_path; });

    frame_.layouts.resize(frame_.rows * sizeof(std::uint32_t));
    frame_.columns.resize(shown.size());
    frame_.for_each_column(job_.threads, [&](std::size_t index) {
      DraftColumn& draft = drafts_[order[index]];
      frame_.columns[index] =
          shown[order[index]].is_path
              ? finish_path_column(draft, layout_count_)
              : finish_column(std::move(draft), frame_.row_layouts(), layout_count_);
    });

    std::vector<Shown> ordered;
    for (const std::size_t index : order) {
      ordered.push_back(shown[index]);
      ordered.back().alias = valid_text(shown[index].title());
    }
    const std::vector<std::string> titles = distinct_titles(ordered);
    for (std::size_t index = 0; index < titles.size(); ++index) {
      frame_.columns[index].title = titles[index];
      frame_.columns[index].is_path = ordered[index].is_path;
    }
    type_empty_columns(ordered);
  }

 private:
  /// How the records of one shape become rows. Each thread has its own.
  struct Layout {
    struct Copy {
      std::size_t column;
      std::size_t slot;
      bool is_text;
    };

    std::uint32_t number = 0;
    bool is_known = false;
    bool has_values = false;  ///< if not, its records are left out
    std::span<Copy> copies;
    std::size_t rows = 0;  ///< in the slice that is being written
  };

  /// A value of a layout that has no number yet.
  struct Pending {
    Layout* layout;
    Shown shown;
    std::size_t column;  ///< in the list of SELECT
    DraftSource source;
    Layout::Copy* copy;
  };

  /// Where a slice goes: its first row, and its first cell in each column.
  struct Claim {
    std::size_t row = 0;
    std::vector<std::size_t> cells;
  };

  class RowWriter final : public Printer {
   public:
    explicit RowWriter(FrameFormatter& owner)
        : owner_(owner),
          paths_(owner.job_.catalog, owner.label_,
                 [](Value value) { return valid_text(to_string(value)); }),
          beside_path_(owner.job_.catalog, [&owner](const Attribute& attribute) {
            return is_beside_path(attribute) || owner.selection_.find(attribute) != nullptr;
          }) {}

    void print(const Slice& slice, Turn& turn) override {
      of_records_.resize(slice.records.size());
      used_.clear();
      for (std::size_t i = 0; i < slice.records.size(); ++i) {
        const Shape& shape = *slice.records[i].shape;
        Layout*& layout = layouts_[shape.id];
        if (layout == nullptr) layout = describe(shape);
        of_records_[i] = layout;
        if (layout->has_values && layout->rows++ == 0) used_.push_back(layout);
      }
      if (used_.empty()) return;
      Claim claim;
      turn.in_order(Gate::commit, [&] {
        owner_.number(pending_);
        claim = owner_.claim(used_);
      });
      pending_.clear();
      const std::shared_lock lock(owner_.growth_);
      write(slice.records, claim);
    }

   private:
    Layout* describe(const Shape& shape) {
      const std::vector<Shown> columns = typed_columns(shape, owner_.selection_);
      const std::vector<Field> fields = fields_beside_path(shape, columns);
      Layout* layout = arena_.make(Layout());
      auto* copies = arena_.allocate<Layout::Copy>(
          std::count_if(fields.begin(), fields.end(), std::mem_fn(&Field::is_immediate)));
      std::size_t copy_count = 0;
      for (std::size_t index = 0; index < columns.size(); ++index) {
        const Field& field = fields[index];
        Value value;
        Layout::Copy* copy = nullptr;
        const Node* path = nullptr;
        if (columns[index].is_path) {
          path = paths_.of(shape);
          if (path == nullptr) continue;
        } else if (field.is_immediate()) {
          value.type = field.attribute->type;
          copy = new (copies + copy_count++) Layout::Copy{0, field.slot, is_text(value.type)};
        } else if (field.levels.empty()) {
          continue;
        } else if (value = typed_value(columns[index], field); !value) {
          value = {Type::string, intern(field.text())};
        }
        layout->has_values = true;
        pending_.push_back(
            {layout, columns[index], index, {0, copy != nullptr, value, path}, copy});
      }
      layout->copies = {copies, copy_count};
      return layout;
    }

    /// A deep path is not worth walking for each of its regions.
    std::vector<Field> fields_beside_path(const Shape& shape, const std::vector<Shown>& columns) {
      constexpr std::uint32_t deep = 32;
      std::vector<const Node*> refs;
      for (const Node* ref : shape.refs) {
        if (const Node* kept = ref->depth < deep ? ref : beside_path_.of(ref)) refs.push_back(kept);
      }
      return typed_fields({refs, shape.columns}, columns);
    }

    void write(std::span<const Record> records, const Claim& claim) {
      next_cells_.clear();
      for (std::size_t column = 0; column < claim.cells.size(); ++column)
        next_cells_.push_back(owner_.drafts_[column].cells.as<Cell>().data() + claim.cells[column]);
      std::uint32_t* numbers = owner_.frame_.layouts.as<std::uint32_t>().data() + claim.row;
      for (std::size_t i = 0; i < records.size(); ++i) {
        const Layout& layout = *of_records_[i];
        if (!layout.has_values) continue;
        *numbers++ = layout.number;
        for (const Layout::Copy& copy : layout.copies) {
          const Cell cell = records[i].cells[copy.slot];
          *next_cells_[copy.column]++ = copy.is_text ? intern(text_of(cell)) : cell;
        }
      }
    }

    /// Spares the catalog's lock where this thread has seen the text before.
    Cell intern(std::string_view text) {
      return texts_.intern(
          hash_bytes(text), [&](Cell known) { return text_of(known) == text; },
          [&] { return owner_.job_.catalog.edit().name(text).cell; });
    }

    FrameFormatter& owner_;
    PathLabels paths_;
    Projection beside_path_;
    Arena arena_;
    IdTable<Layout*> layouts_;  ///< by shape
    InternTable<Cell> texts_;
    std::vector<const Layout*> of_records_;
    std::vector<Pending> pending_;
    std::vector<Layout*> used_;
    std::vector<Cell*> next_cells_;  ///< by column
  };

  /// In order.
  void number(std::span<const Pending> pending) {
    for (const Pending& entry : pending) {
      if (!std::exchange(entry.layout->is_known, true)) entry.layout->number = layout_count_++;
      const std::size_t column = selection_.shows_all ? column_for(entry.shown) : entry.column;
      if (column >= drafts_.size()) {
        const std::lock_guard lock(growth_);
        drafts_.resize(column + 1);
      }
      drafts_[column].sources.emplace_back(entry.source).layout = entry.layout->number;
      if (entry.copy != nullptr) entry.copy->column = column;
    }
  }

  /// In order. Makes room for the rows of these layouts.
  Claim claim(std::span<Layout* const> layouts) {
    Claim claim{frame_.rows, {}};
    for (const DraftColumn& draft : drafts_) claim.cells.push_back(draft.count);
    for (Layout* layout : layouts) {
      for (const Layout::Copy& copy : layout->copies) drafts_[copy.column].count += layout->rows;
      frame_.rows += std::exchange(layout->rows, 0);
    }
    make_room(frame_.layouts, frame_.rows * sizeof(std::uint32_t));
    for (DraftColumn& draft : drafts_) make_room(draft.cells, draft.count * sizeof(Cell));
    return claim;
  }

  /// Pages cost nothing until they are written, so the steps are large.
  void make_room(ZeroedMemory& memory, std::size_t bytes) {
    if (bytes <= memory.size()) return;
    const std::lock_guard lock(growth_);
    memory.resize(memory.size() == 0 ? bytes : std::bit_ceil(2 * bytes));
  }

  std::size_t column_for(const Shown& shown) {
    const auto [entry, is_new] = by_name_.try_emplace(shown.name.cell, seen_.size());
    if (is_new) seen_.push_back(shown);
    return entry->second;
  }

  /// A column without values still has the type that the inputs declare.
  void type_empty_columns(const std::vector<Shown>& shown) {
    const auto is_empty = [](const ColumnHead& column) { return column.type == Type::none; };
    if (std::ranges::none_of(frame_.columns, is_empty)) return;
    const std::vector<const Attribute*> attributes = job_.catalog.edit().attributes();
    for (std::size_t index = 0; index < shown.size(); ++index) {
      ColumnHead& column = frame_.columns[index];
      if (!is_empty(column)) continue;
      const auto found = std::ranges::find_if(
          attributes, [&](const auto* each) { return each->answers_to(shown[index].name); });
      if (found != attributes.end()) column.type = frame_type((*found)->type);
    }
  }

  const Job& job_;
  const Selection& selection_;
  PackedFrame& frame_;
  const Attribute& label_;

  std::shared_mutex growth_;  ///< shared while rows are written, since growing moves the memory
  std::uint32_t layout_count_ = 0;
  std::vector<DraftColumn> drafts_;
  std::vector<Shown> seen_;  ///< under `*`
  boost::unordered_flat_map<Cell, std::size_t> by_name_;
};

}  // namespace

std::unique_ptr<Formatter> FrameOutput::formatter(const FormatContext& context) {
  return std::make_unique<FrameFormatter>(context, frame);
}

calql::Query for_frame(calql::Query query) {
  if (query.format) {
    PresentationPlan shown;
    resolve_format(query, {}, shown);
    if (shown.needs.whole_records || shown.needs.ignores_select || is_picture(*shown.format)) {
      reject(query.format->word,
             "this format is not made of rows and columns; leave it out, or write it to a file");
    }
    std::vector<std::string> implied = shown.needs.names;
    if (shown.needs.shows_path) implied.insert(implied.begin(), "path");
    std::erase_if(implied, [&](const std::string& name) {
      return std::ranges::any_of(query.select, [&](const auto& item) {
        return name == "path" ? is_path(item.term) : item.term.word.text == name;
      });
    });
    for (auto name = implied.rbegin(); name != implied.rend() && !query.select.empty(); ++name)
      query.select.insert(query.select.begin(), calql::SelectItem{calql::Term{{*name}}});
  }
  query.format = calql::Term{{std::string(jsonl_format.name)}};
  return query;
}

}  // namespace caliq
