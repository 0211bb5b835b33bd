#include "query/frame/draft.hpp"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <boost/unordered/unordered_flat_map.hpp>

#include "query/widening.hpp"

namespace caliq {
namespace {

/// `is_set(row)` gives 0 or 1.
template <class IsSet>
ZeroedMemory make_bitmap(std::size_t rows, const IsSet& is_set) {
  ZeroedMemory bits(bitmap_bytes(rows));
  std::uint8_t* bytes = bits.as<std::uint8_t>().data();
  for (std::size_t byte = 0; byte < rows / 8; ++byte) {
    unsigned eight = 0;
#pragma GCC unroll 8
    for (unsigned bit = 0; bit < 8; ++bit) eight |= unsigned{is_set(byte * 8 + bit)} << bit;
    bytes[byte] = static_cast<std::uint8_t>(eight);
  }
  for (std::size_t row = rows / 8 * 8; row < rows; ++row)
    bytes[row / 8] |= static_cast<std::uint8_t>(is_set(row) << row % 8);
  return bits;
}

/// Numbers values as they come, and then their texts in order.
class CategoryMaker {
 public:
  /// From 1, since 0 is for no value.
  std::uint32_t number(Value value) {
    const auto [entry, is_new] = numbers_.try_emplace(
        {value.type, value.cell}, static_cast<std::uint32_t>(texts_.size() + 1));
    if (is_new) texts_.emplace_back(valid_text(to_string(value)), entry->second);
    return entry->second;
  }

  /// Gives the index into `categories` for each number.
  std::vector<std::int32_t> finish(Categories& categories) {
    boost::sort::pdqsort(texts_.begin(), texts_.end());
    std::vector<std::int32_t> indexes(texts_.size() + 1);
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
      : draft_(std::move(draft)),
        layouts_(layouts),
        values_(layout_count),
        is_immediate_(layout_count) {
    for (const DraftSource& source : draft_.sources) {
      values_[source.layout] = source.value;
      is_immediate_[source.layout] = source.is_immediate ? 1 : 0;
      has_immediates_ |= source.is_immediate;
      has_nodes_ |= !source.is_immediate;
      is_mixed_ |= source.value.type != draft_.sources.front().value.type;
    }
  }

  FrameColumn finish() {
    FrameColumn column;
    if (draft_.sources.empty()) return column;
    column.type = frame_type(is_mixed_ ? widest_type() : draft_.sources.front().value.type);
    if (draft_.sources.size() < values_.size()) {
      std::vector<std::uint8_t> has_value(values_.size());
      for (const DraftSource& source : draft_.sources) has_value[source.layout] = 1;
      column.validity =
          make_bitmap(layouts_.size(), [layouts = layouts_.data(), has = has_value.data()](
                                           std::size_t row) { return has[layouts[row]]; });
    }
    if (column.type == Type::string) {
      column.values = texts(column);
    } else if (column.type == Type::boolean) {
      column.values =
          make_bitmap(layouts_.size(), [&](std::size_t row) { return value(row).cell != 0; });
    } else {
      column.values = numbers(column.type);
    }
    return column;
  }

 private:
  [[nodiscard]] Value value(std::size_t row) const {
    const Value shared = values_[layouts_[row]];
    return is_immediate_[layouts_[row]] != 0 ? Value{shared.type, draft_.cells.as<Cell>()[row]}
                                             : shared;
  }

  [[nodiscard]] Type widest_type() const {
    Widening widening;
    for (std::size_t row = 0; row < layouts_.size(); ++row) widening.add(value(row));
    return widening.type();
  }

  ZeroedMemory numbers(Type type) {
    draft_.cells.resize(layouts_.size() * sizeof(Cell));
    if (has_nodes_ || is_mixed_) {
      const std::span<Cell> cells = draft_.cells.as<Cell>();
      for (std::size_t row = 0; row < cells.size(); ++row) {
        if (const Value own = value(row)) cells[row] = widen_number(own, type).cell;
      }
    }
    return std::move(draft_.cells);
  }

  ZeroedMemory texts(FrameColumn& column) const {
    CategoryMaker maker;
    ZeroedMemory memory = column.room(layouts_.size(), sizeof(std::int32_t));
    const std::span<std::uint32_t> codes = memory.as<std::uint32_t>();
    std::vector<std::uint32_t> by_layout(values_.size());
    for (const DraftSource& source : draft_.sources) {
      if (!source.is_immediate) by_layout[source.layout] = maker.number(source.value);
    }
    for (std::size_t row = 0; has_immediates_ && row < codes.size(); ++row) {
      const std::uint32_t layout = layouts_[row];
      codes[row] = is_immediate_[layout] != 0 ? maker.number(value(row)) : by_layout[layout];
    }
    const std::vector<std::int32_t> indexes = maker.finish(column.categories);
    for (std::uint32_t& number : has_immediates_ ? codes : by_layout) number = indexes[number];
    for (std::size_t first = 0; !has_immediates_ && first < codes.size(); first += 64) {
      if (column.validity_word(first) == 0) continue;
      const std::size_t end = std::min(first + 64, codes.size());
      for (std::size_t row = first; row < end; ++row) codes[row] = by_layout[layouts_[row]];
    }
    return memory;
  }

  DraftColumn draft_;
  std::span<const std::uint32_t> layouts_;
  std::vector<Value> values_;  ///< by layout
  std::vector<std::uint8_t> is_immediate_;
  bool has_immediates_ = false;
  bool has_nodes_ = false;
  bool is_mixed_ = false;
};

}  // namespace

Type frame_type(Type type) {
  if (type == Type::address) return Type::uint64;
  return is_text(type) || type == Type::type ? Type::string : type;
}

FrameColumn finish_column(DraftColumn draft, std::span<const std::uint32_t> layouts,
                          std::size_t layout_count) {
  return ColumnFinisher(std::move(draft), layouts, layout_count).finish();
}

}  // namespace caliq
