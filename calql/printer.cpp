#include "calql/printer.hpp"

#include <array>

#include "calql/words.hpp"

namespace caliq::calql {
namespace {

template <class Item, class Print>
std::string joined(const std::vector<Item>& items, std::string_view separator, const Print& print) {
  std::string text;
  for (const Item& item : items)
    text.append(&item != &items.front() ? separator : "").append(print(item));
  return text;
}

std::string term_text(const Term& term) {
  return to_text(term);
}

std::string test_text(const Condition& test) {
  constexpr std::array<std::string_view, 8> signs{
      "", " = ", " < ", " <= ", " > ", " >= ", " LIKE ", " MATCHES "};
  const std::string subject = to_text(test.subject);
  const std::string values = joined(test.values, ", ", term_text);
  const std::string negation = test.excludes ? " NOT" : "";
  if (test.values.size() > 1) return subject + negation + " IN (" + values + ")";
  if (test.comparison == Comparison::equal && test.excludes) return subject + " != " + values;
  return subject + negation + std::string(signs.at(static_cast<std::size_t>(test.comparison))) +
         values;
}

std::string condition_text(const Condition& condition) {
  const std::string negation = condition.is_negated ? "NOT " : "";
  if (condition.kind == Condition::Kind::test) return negation + test_text(condition);
  return negation + '(' +
         joined(condition.parts, condition.kind == Condition::Kind::all ? " AND " : " OR ",
                condition_text) +
         ')';
}

std::string let_text(const Let& let) {
  return spell(let.name) + " = " + to_text(let.value) +
         (let.condition ? " IF " + condition_text(*let.condition) : "");
}

std::string item_text(const SelectItem& item) {
  return to_text(item.term) + (item.alias ? " AS " + spell(*item.alias) : "") +
         (item.unit ? " UNIT " + spell(*item.unit) : "");
}

std::string key_text(const SortKey& key) {
  return to_text(key.term) + (key.is_descending ? " DESC" : "");
}

}  // namespace

std::string to_text(const Term& term, bool quotes) {
  const auto inner = [quotes](const Term& argument) { return to_text(argument, quotes); };
  std::string text = quotes ? spell(term.word) : term.word.text;
  if (term.is_operation) {
    text = joined(term.arguments, ' ' + text + ' ', inner);
  } else if (term.is_call) {
    text += '(' + joined(term.arguments, ",", inner) + ')';
  }
  return term.is_grouped ? '(' + text + ')' : text;
}

std::string to_text(const Query& query) {
  std::string text;
  const auto list = [&](std::string_view keyword, const auto& items, const auto& print) {
    if (!items.empty())
      text.append(keyword).append(" ").append(joined(items, ", ", print)).append("\n");
  };
  const auto single = [&](std::string_view keyword, const std::optional<Word>& word) {
    if (word) text.append(keyword).append(" ").append(spell(*word)).append("\n");
  };
  list("LET", query.lets, let_text);
  list("SELECT", query.select, item_text);
  list("AGGREGATE", query.aggregates, term_text);
  if (query.from) text += "FROM (\n" + to_text(*query.from) + ")\n";
  list("WHERE", query.where, condition_text);
  single("UNDER", query.under);
  single("DEPTH", query.depth);
  list("GROUP BY", query.group_by, term_text);
  if (query.is_grand_total) text += "-- grouped by nothing\n";
  list("HAVING", query.having, condition_text);
  single("PIVOT", query.pivot);
  list("ORDER BY", query.order_by, key_text);
  single("LIMIT", query.limit);
  if (query.format) text += "FORMAT " + to_text(*query.format) + '\n';
  return text;
}

}  // namespace caliq::calql
