#include "query/partial/query_state.hpp"

namespace caliq {
namespace {

/// Writes or reads, as the stream does.
template <class Stream>
class QueryTransfer {
 public:
  explicit QueryTransfer(Stream& stream) : stream_(stream) {}

  template <class... Parts>
  void operator()(Parts&... parts) {
    (visit(parts), ...);
  }

 private:
  void visit(calql::Word& word) { stream_(word.text, word.is_quoted); }
  void visit(calql::Let& let) { (*this)(let.name, let.value, let.condition); }
  void visit(calql::SelectItem& item) { (*this)(item.term, item.alias, item.unit); }
  void visit(calql::SortKey& key) { (*this)(key.term, key.is_descending); }

  void visit(calql::Term& term) {
    (*this)(term.word, term.is_call, term.arguments, term.is_operation, term.is_grouped);
  }

  void visit(calql::Condition& test) {
    (*this)(test.kind, test.is_negated, test.parts, test.subject, test.comparison, test.values,
            test.excludes);
  }

  void visit(calql::Query& query) {
    std::optional<calql::Query> from;
    if (query.from) from = *query.from;
    (*this)(from, query.lets, query.select, query.aggregates, query.where, query.under, query.depth,
            query.group_by, query.having, query.pivot, query.order_by, query.limit, query.format,
            query.excluded, query.is_grand_total);
    if (from) query.from = std::make_shared<calql::Query>(std::move(*from));
  }

  template <class Item>
  void visit(std::vector<Item>& items) {
    items.resize(number(items.size()));
    for (Item& item : items) visit(item);
  }

  template <class Item>
  void visit(std::optional<Item>& item) {
    if (number(item ? 1 : 0) != 0) visit(item ? *item : item.emplace(Item{}));
  }

  template <class Scalar>
  void visit(Scalar& scalar) {
    scalar = static_cast<Scalar>(number(static_cast<std::uint64_t>(scalar)));
  }

  std::uint64_t number(std::uint64_t own) {
    stream_(own);
    return own;
  }

  Stream& stream_;
};

}  // namespace

void save_query(StateWriter& out, calql::Query query) {
  QueryTransfer{out}(query);
}

calql::Query load_query(StateReader& in) {
  calql::Query query;
  QueryTransfer{in}(query);
  return query;
}

}  // namespace caliq
