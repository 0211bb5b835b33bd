#include "query/sort.hpp"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cmath>
#include <numeric>

#include "query/widening.hpp"

namespace caliq {
namespace {

bool is_missing(Value value) {
  return !value || (value.type == Type::real && std::isnan(value.real()));
}

/// A number whose unsigned order is that of numbers of this type.
Cell comparable(Value value, Type type) {
  constexpr Cell top_bit = Cell{1} << 63;
  value = widen_number(value, type);
  if (type == Type::real) return value.real() < 0 ? ~value.cell : value.cell | top_bit;
  return type == Type::int64 ? value.cell ^ top_bit : value.cell;
}

/// Text that records share is compared once, and not for each record.
std::vector<Cell> ranks_of(std::span<const Value> values) {
  boost::unordered_flat_map<std::pair<Type, Cell>, Cell> numbers;
  std::vector<std::pair<Value, Cell>> distinct;
  std::vector<Cell> ranks(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto [entry, is_new] =
        numbers.try_emplace({values[i].type, values[i].cell}, distinct.size());
    if (is_new) distinct.emplace_back(values[i], distinct.size());
    ranks[i] = entry->second;
  }
  const auto less = [](const auto& a, const auto& b) { return sorts_before(a.first, b.first); };
  boost::sort::pdqsort(distinct.begin(), distinct.end(), less);
  std::vector<Cell> by_number(distinct.size());
  for (std::size_t i = 1; i < distinct.size(); ++i)
    by_number[distinct[i].second] =
        by_number[distinct[i - 1].second] + (less(distinct[i - 1], distinct[i]) ? 1 : 0);
  for (Cell& rank : ranks) rank = by_number[rank];
  return ranks;
}

/// A stable sort, as a sort of words that hold the key above the record's present place.
template <class Word, class KeyOf>
void sort_by_words(std::span<std::uint32_t> order, const KeyOf& key_of, Cell lowest) {
  std::vector<Word> words(order.size());
  for (std::size_t i = 0; i < order.size(); ++i)
    words[i] = Word{key_of(order[i]) - lowest} << 32 | i;
  boost::sort::pdqsort_branchless(words.begin(), words.end());
  for (Word& word : words) word = order[static_cast<std::uint32_t>(word)];
  std::transform(words.begin(), words.end(), order.begin(),
                 [](Word word) { return static_cast<std::uint32_t>(word); });
}

void stable_sort_by(std::span<std::uint32_t> order, std::span<const Value> values,
                    bool is_descending, bool missing_last) {
  const bool missing_first = !missing_last && !is_descending;
  const auto divide = std::ranges::stable_partition(order, [&](std::uint32_t position) {
                        return is_missing(values[position]) == missing_first;
                      }).begin();
  const auto present =
      missing_first ? std::span(divide, order.end()) : std::span(order.begin(), divide);

  Widening widening;
  for (const Value value : values) widening.add(value);
  const Type type = widening.type();
  const auto would_round = [](Value value) {
    return value.type != Type::real && value && std::abs(value.real()) >= 0x1p53;
  };
  const bool is_ranked =
      is_text(type) || (type == Type::real && std::ranges::any_of(values, would_round));
  const std::vector<Cell> ranks = is_ranked ? ranks_of(values) : std::vector<Cell>();
  const Cell flip = is_descending ? ~Cell{0} : 0;
  const auto key_of = [&](std::uint32_t position) {
    return flip ^ (is_ranked ? ranks[position] : comparable(values[position], type));
  };
  Cell lowest = ~Cell{0};
  Cell highest = 0;
  for (const std::uint32_t position : present) {
    lowest = std::min(lowest, key_of(position));
    highest = std::max(highest, key_of(position));
  }
  (highest - lowest) >> 32 == 0 ? sort_by_words<std::uint64_t>(present, key_of, lowest)
                                : sort_by_words<__uint128_t>(present, key_of, lowest);
}

}  // namespace

bool sorts_before(Value a, Value b) {
  const std::partial_ordering order = compare(a, b);
  return order == std::partial_ordering::unordered ? !is_missing(b) : std::is_lt(order);
}

std::weak_ordering SortRules::compare(std::span<const Value> a, std::span<const Value> b) const {
  for (std::size_t key = 0; key < a.size(); ++key) {
    const bool lacks_a = is_missing(a[key]);
    const bool lacks_b = is_missing(b[key]);
    if (lacks_a != lacks_b)
      return missing_last || is_descending[key] ? lacks_a <=> lacks_b : lacks_b <=> lacks_a;
    const std::partial_ordering order = caliq::compare(a[key], b[key]);
    if (!lacks_a && std::is_neq(order))
      return std::is_lt(order) != is_descending[key] ? std::weak_ordering::less
                                                     : std::weak_ordering::greater;
  }
  return std::weak_ordering::equivalent;
}

std::vector<std::uint32_t> sorted_order(std::span<const std::vector<Value>> keys, std::size_t count,
                                        const SortRules& rules) {
  std::vector<std::uint32_t> order(count);
  std::ranges::iota(order, 0);
  for (std::size_t key = keys.size(); key-- > 0;)
    stable_sort_by(order, keys[key], rules.is_descending[key], rules.missing_last);
  return order;
}

}  // namespace caliq
