#include "query/present/row_maker.hpp"

#include <algorithm>
#include <numeric>

#include "query/levels.hpp"

namespace caliq {
namespace {

/// The values in these slots, of one record after another.
const Cell* side_by_side(const Segment& segment, std::span<const std::uint32_t> slots,
                         bool copies_text, Arena& arena) {
  const std::size_t width = slots.size();
  const std::size_t size = segment.size;
  Cell* cells = arena.allocate<Cell>(width * size);
  for (std::size_t place = 0; place < width; ++place) {
    const Cell* column = segment.columns[slots[place]];
    if (copies_text && is_text(segment.shape->columns[slots[place]]->type)) {
      for (std::size_t i = 0; i < size; ++i)
        cells[i * width + place] = store_text(arena, text_of(column[i]));
    } else {
      for (std::size_t i = 0; i < size; ++i) cells[i * width + place] = column[i];
    }
  }
  return cells;
}

}  // namespace

std::vector<std::uint32_t> rows_in(const Batch& batch) {
  std::vector<std::uint32_t> rows;
  for (const Segment& segment : batch.segments)
    rows.insert(rows.end(), segment.rows, segment.rows + segment.size);
  return rows;
}

RowMaker::RowMaker(Catalog& catalog, const PresentationPlan& plan)
    : sort_values(plan.order.size()),
      catalog_(catalog),
      plan_(plan),
      named_lookups_(plan.named.begin(), plan.named.end()) {
  for (const SortKey& key : plan.order) {
    sort_lookups_.emplace_back(key.name);
    sort_levels_.emplace_back(catalog, [name = key.name](const Attribute& attribute) {
      return name ? attribute.answers_to(name) : attribute.is(property::nested);
    });
  }
  const std::vector<std::string>& names = plan.needs.names;
  if (!plan.keeps_all_columns && !plan.needs.shows_path && plan.selection.path() == nullptr &&
      std::count(names.begin(), names.end(), "path") == 0)
    named_nodes_.emplace(catalog,
                         [this](const Attribute& attribute) { return is_named(attribute); });
}

bool RowMaker::is_named(const Attribute& attribute) const {
  return std::ranges::any_of(plan_.named, [&](Name name) { return attribute.answers_to(name); });
}

inline const RowMaker::Layout& RowMaker::layout_for(const Shape& shape) {
  Layout& layout = layouts_[shape.columns_id];
  if (layout.model == nullptr) lay_out(shape, layout);
  return layout;
}

[[gnu::noinline]] void RowMaker::lay_out(const Shape& shape, Layout& layout) {
  std::vector<const Attribute*> kept;
  for (std::uint32_t slot = 0; slot < shape.columns.size(); ++slot) {
    const Attribute& attribute = *shape.columns[slot];
    const bool is_unasked = plan_.keeps_all_columns || attribute.is(property::nested);
    if (is_named(attribute) || (is_unasked && !plan_.selection.excludes(attribute))) {
      kept.push_back(&attribute);
      layout.slots.push_back(slot);
    }
  }
  layout.model = &catalog_.edit().shape({}, kept);
}

/// A format looks at every node of a shape, so it is spared a deep path that it would not print.
const Shape& RowMaker::shown_shape(const Shape& shape, const Shape& model) {
  const Shape*& shown = shown_shapes_[shape.id];
  if (shown != nullptr) return *shown;
  refs_.clear();
  for (const Node* ref : shape.refs) {
    if (const Node* kept = named_nodes_ ? named_nodes_->of(ref) : ref) refs_.push_back(kept);
  }
  return *(shown = &catalog_.edit().shape_like(model, refs_));
}

/// The globals that were asked for by name become one more reference.
const Shape& RowMaker::with_inherited(const Shape& shape, const Node* inherited) {
  std::vector<const Node*> wanted;
  for (const Node* node = inherited; node != nullptr; node = node->parent) {
    for (std::size_t i = 0; i < named_lookups_.size(); ++i) {
      if (node->attribute->answers_to(plan_.named[i]) && !named_lookups_[i].is_own(shape)) {
        wanted.push_back(node);
        break;
      }
    }
  }
  if (wanted.empty()) return shape;
  Catalog::Editor editor = catalog_.edit();
  std::vector<const Node*> refs(shape.refs.begin(), shape.refs.end());
  refs.push_back(nullptr);
  for (auto node = wanted.rbegin(); node != wanted.rend(); ++node) {
    refs.back() = editor.node(refs.back(), *(*node)->attribute, (*node)->value);
  }
  return editor.shape_like(shape, refs);
}

void RowMaker::number_rows(const Batch& batch) {
  std::size_t count = 0;
  for (const Segment& segment : batch.segments) count += segment.size;
  records.resize(count);
  for (auto& values : sort_values) values.resize(count);
  positions_.resize(std::max<std::size_t>(positions_.size(), batch.row_count));
  const std::span positions(positions_.data(), batch.row_count);
  if (count == batch.row_count) {
    std::ranges::iota(positions, 0U);
    return;
  }

  constexpr std::size_t sparse = 64;
  if (count * sparse < batch.row_count) {
    std::vector<std::uint32_t> rows = rows_in(batch);
    std::ranges::sort(rows);
    for (std::uint32_t position = 0; position < count; ++position)
      positions[rows[position]] = position;
    return;
  }
  std::ranges::fill(positions, 0);
  for (const Segment& segment : batch.segments) {
    for (std::uint32_t i = 0; i < segment.size; ++i) positions[segment.rows[i]] = 1;
  }
  std::exclusive_scan(positions.begin(), positions.end(), positions.begin(), 0U);
}

std::size_t RowMaker::bytes_for(const Batch& batch) {
  std::size_t cells = 1;
  for (const Segment& segment : batch.segments)
    cells += layout_for(*segment.shape).slots.size() * segment.size;
  return cells * sizeof(Cell);
}

void RowMaker::make(Batch& batch, Arena& arena) {
  if (batch.segments.empty()) batch.row_loaders.clear();
  batch.load_rows();
  number_rows(batch);
  for (const Segment& segment : batch.segments) {
    const Layout& layout = layout_for(*segment.shape);
    const bool is_all_shown =
        !named_nodes_ && layout.model->columns_id == segment.shape->columns_id;
    const Shape& own = is_all_shown ? *segment.shape : shown_shape(*segment.shape, *layout.model);
    const Shape& shape =
        segment.inherited != nullptr ? with_inherited(own, segment.inherited) : own;
    const std::size_t width = layout.slots.size();
    const bool is_in_batch = &arena == &batch.arena;
    const Cell* cells = width == 1 && is_in_batch
                            ? segment.columns[layout.slots.front()]
                            : side_by_side(segment, layout.slots, !is_in_batch, arena);
    for (std::size_t i = 0; i < segment.size; ++i)
      records[positions_[segment.rows[i]]] = {&shape, cells + i * width};
    if (!sort_values.empty()) add_sort_values(segment, arena);
  }
}

/// Text with several levels sorts as it prints, and numbers by the innermost.
Value RowMaker::node_sort_value(std::size_t key, const Segment& segment) {
  const Name name = plan_.order[key].name;
  const Node* innermost = sort_lookups_[key].node(*segment.shape, nullptr);
  if (innermost == nullptr)
    innermost = sort_lookups_[key].node(*segment.shape, segment.inherited);
  else if (!name || is_text(innermost->value.type))
    return as_sort_key(*sort_levels_[key].of(*segment.shape));
  return innermost != nullptr ? innermost->value : Value();
}

void RowMaker::add_sort_values(const Segment& segment, Arena& arena) {
  for (std::size_t key = 0; key < sort_values.size(); ++key) {
    const std::size_t slot = sort_lookups_[key].slot(*segment.shape);
    const bool is_immediate = slot != Lookup::no_slot;
    Value value =
        is_immediate ? Value{segment.shape->columns[slot]->type} : node_sort_value(key, segment);
    for (std::size_t i = 0; i < segment.size; ++i) {
      if (is_immediate) {
        const Cell cell = segment.columns[slot][i];
        value.cell = is_text(value.type) ? store_text(arena, text_of(cell)) : cell;
      }
      sort_values[key][positions_[segment.rows[i]]] = value;
    }
  }
}

}  // namespace caliq
