#include "query/sort.hpp"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cmath>
#include <numeric>

#include "query/widening.hpp"

namespace caliq {
namespace {

constexpr Cell top_bit = Cell{1} << 63;

/// Replaces each cell by a number whose unsigned order is the value's.
void make_numbers_comparable(std::span<Value> values, Type type) {
  for (Value& value : values) {
    if (!value) continue;
    value = widen_number(value, type);
    if (type == Type::int64) value.cell ^= top_bit;
    if (type != Type::real) continue;
    if (std::isnan(value.real())) {
      value = {};
    } else {
      value.cell = value.real() < 0 ? ~value.cell : value.cell | top_bit;
    }
  }
}

/// Replaces each cell by its rank. Text that records share is compared once, not for each record.
void make_text_comparable(std::span<Value> values) {
  boost::unordered_flat_map<std::pair<Type, Cell>, Cell> ranks;
  std::vector<Value> distinct;
  for (Value& value : values) {
    if (value.type == Type::real && std::isnan(value.real())) value = {};
    if (value && ranks.try_emplace({value.type, value.cell}).second) distinct.push_back(value);
  }
  const auto less = [](Value a, Value b) { return compare(a, b) < 0; };
  boost::sort::pdqsort(distinct.begin(), distinct.end(), less);
  for (std::size_t i = 0, rank = 0; i < distinct.size(); ++i) {
    if (i > 0 && less(distinct[i - 1], distinct[i])) ++rank;
    ranks[{distinct[i].type, distinct[i].cell}] = rank;
  }
  for (Value& value : values) {
    if (value) value.cell = ranks[{value.type, value.cell}];
  }
}

/// A stable sort, as a sort of words that hold the key above the record's present place.
template <class Word>
void sort_by_words(std::span<std::uint32_t> order, std::span<const Value> keys, Cell lowest,
                   Cell flip) {
  std::vector<Word> words(order.size());
  for (std::size_t i = 0; i < order.size(); ++i) {
    words[i] = Word{(keys[order[i]].cell ^ flip) - lowest} << 32 | i;
  }
  boost::sort::pdqsort_branchless(words.begin(), words.end());
  for (Word& word : words) word = order[static_cast<std::uint32_t>(word)];
  std::transform(words.begin(), words.end(), order.begin(),
                 [](Word word) { return static_cast<std::uint32_t>(word); });
}

void stable_sort_by(std::span<std::uint32_t> order, SortColumn column, bool missing_last) {
  Widening widening;
  for (const Value value : column.values) widening.add(value);
  is_text(widening.type()) ? make_text_comparable(column.values)
                           : make_numbers_comparable(column.values, widening.type());

  const bool missing_first = !missing_last && !column.is_descending;
  const auto divide =
      std::stable_partition(order.begin(), order.end(), [&](std::uint32_t position) {
        return static_cast<bool>(column.values[position]) != missing_first;
      });
  const auto present =
      missing_first ? std::span(divide, order.end()) : std::span(order.begin(), divide);

  const Cell flip = column.is_descending ? ~Cell{0} : 0;
  Cell lowest = ~Cell{0};
  Cell highest = 0;
  for (const Value value : column.values) {
    if (!value) continue;
    lowest = std::min(lowest, value.cell ^ flip);
    highest = std::max(highest, value.cell ^ flip);
  }
  if ((highest - lowest) >> 32 == 0)
    return sort_by_words<std::uint64_t>(present, column.values, lowest, flip);
  sort_by_words<__uint128_t>(present, column.values, lowest, flip);
}

}  // namespace

std::vector<std::uint32_t> sorted_order(std::vector<SortColumn> columns, std::size_t count,
                                        bool missing_last) {
  std::vector<std::uint32_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  for (; !columns.empty(); columns.pop_back())
    stable_sort_by(order, std::move(columns.back()), missing_last);
  return order;
}

}  // namespace caliq
