#include "query/frame/draft.hpp"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <numeric>

#include "query/levels.hpp"
#include "query/widening.hpp"

namespace caliq {
namespace {

/// Numbers values as they come, and then their texts in order.
class CategoryMaker {
 public:
  std::uint32_t number(Value value) {
    const auto [entry, is_new] =
        numbers_.try_emplace({value.type, value.cell}, static_cast<std::uint32_t>(texts_.size()));
    if (is_new) texts_.emplace_back(valid_text(to_string(value)), entry->second);
    return entry->second;
  }

  /// Gives the index into `categories` for each number.
  std::vector<std::int32_t> finish(Categories& categories) {
    boost::sort::pdqsort(texts_.begin(), texts_.end());
    std::vector<std::int32_t> indexes(texts_.size());
    for (std::size_t i = 0; i < texts_.size(); ++i) {
      if (i == 0 || texts_[i].first != texts_[i - 1].first) categories.add(texts_[i].first);
      indexes[texts_[i].second] = static_cast<std::int32_t>(categories.size() - 1);
    }
    return indexes;
  }

 private:
  boost::unordered_flat_map<std::pair<Type, Cell>, std::uint32_t> numbers_;
  std::vector<std::pair<std::string, std::uint32_t>> texts_;
};

class ColumnFinisher {
 public:
  ColumnFinisher(DraftColumn draft, std::span<const std::uint32_t> layouts,
                 std::size_t layout_count)
      : draft_(std::move(draft)), layouts_(layouts), types_(layout_count, Type::none) {
    column_.sources.resize(layout_count);
    for (const DraftSource& source : draft_.sources) {
      column_.sources[source.layout] =
          source.is_immediate ? PackedColumn::own : PackedColumn::shared;
      types_[source.layout] = source.value.type;
      is_mixed_ |= source.value.type != draft_.sources.front().value.type;
      if (source.is_immediate) continue;
      column_.shared_cells.resize(layout_count);
      column_.shared_cells[source.layout] = source.value.cell;
    }
  }

  PackedColumn finish() {
    if (!draft_.sources.empty()) column_.type = frame_type(widest_type());
    if (column_.type == Type::string) {
      CategoryMaker maker;
      change_cells([&](Value value) { return maker.number(value); });
      const std::vector<std::int32_t> indexes = maker.finish(column_.categories);
      change_cells([&](Value number) { return indexes[number.cell]; });
    } else if (is_mixed_) {
      change_cells([&](Value value) { return widen_number(value, column_.type).cell; });
    }
    narrow();
    return std::move(column_);
  }

 private:
  /// Replaces each value by `change(value)`.
  template <class Change>
  void change_cells(const Change& change) {
    for (const DraftSource& source : draft_.sources) {
      if (source.is_immediate) continue;
      Cell& cell = column_.shared_cells[source.layout];
      cell = change(Value{source.value.type, cell});
    }
    const std::span<Cell> cells = draft_.cells.as<Cell>();
    for (std::size_t row = 0, index = 0; index < draft_.count; ++row) {
      if (column_.sources[layouts_[row]] != PackedColumn::own) continue;
      cells[index] = change(Value{types_[layouts_[row]], cells[index]});
      ++index;
    }
  }

  Type widest_type() {
    if (!is_mixed_) return draft_.sources.front().value.type;
    Widening widening;
    change_cells([&](Value value) {
      widening.add(value);
      return value.cell;
    });
    return widening.type();
  }

  void narrow() {
    const std::span<const Cell> cells = draft_.cells.as<Cell>().first(draft_.count);
    const Cell all_bits = std::reduce(cells.begin(), cells.end(), Cell{1}, std::bit_or());
    column_.own_bytes = std::bit_ceil((static_cast<std::size_t>(std::bit_width(all_bits)) + 7) / 8);
    const std::size_t bytes = cells.size() * column_.own_bytes;
    if (column_.own_bytes == sizeof(Cell)) {
      column_.own_cells = std::move(draft_.cells);
      return column_.own_cells.resize(bytes);
    }
    column_.own_cells = ZeroedMemory(bytes);
    with_unsigned(column_.own_bytes, [&]<class To>(To) {
      std::transform(cells.begin(), cells.end(), column_.own_cells.as<To>().begin(),
                     [](Cell cell) { return static_cast<To>(cell); });
    });
  }

  DraftColumn draft_;
  std::span<const std::uint32_t> layouts_;
  std::vector<Type> types_;  ///< by layout
  bool is_mixed_ = false;
  PackedColumn column_;
};

}  // namespace

Type frame_type(Type type) {
  if (type == Type::address) return Type::uint64;
  return is_text(type) || type == Type::type ? Type::string : type;
}

PackedColumn finish_column(DraftColumn draft, std::span<const std::uint32_t> layouts,
                           std::size_t layout_count) {
  return ColumnFinisher(std::move(draft), layouts, layout_count).finish();
}

PackedColumn finish_path_column(const DraftColumn& draft, std::size_t layout_count) {
  const std::vector<DraftSource>& sources = draft.sources;
  std::vector<Value> ranks;
  ranks.reserve(sources.size());
  for (const DraftSource& source : sources) ranks.push_back(as_sort_key(*source.path));
  Arena arena;
  rank_chains(ranks, arena);
  std::vector<std::pair<Cell, const DraftSource*>> sorted;
  sorted.reserve(sources.size());
  for (std::size_t i = 0; i < sources.size(); ++i) sorted.emplace_back(ranks[i].cell, &sources[i]);
  boost::sort::pdqsort(sorted.begin(), sorted.end());

  PackedColumn column;
  column.type = Type::string;
  column.sources.resize(layout_count);
  column.shared_cells.resize(layout_count);
  std::vector<const Node*> distinct;
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    const auto [rank, source] = sorted[i];
    if (i == 0 || rank != sorted[i - 1].first) distinct.push_back(source->path);
    column.sources[source->layout] = PackedColumn::shared;
    column.shared_cells[source->layout] = distinct.size() - 1;
  }
  Levels levels(Name{});
  const auto text = [&](const Node* path) { return levels.text({{&path, 1}, {}}); };
  std::size_t bytes = 0;
  for (const Node* path : distinct) bytes += text(path).size();
  Categories::check_size(bytes);
  for (const Node* path : distinct) column.categories.add(text(path));
  return column;
}

}  // namespace caliq
