#include "query/bind/pictures.hpp"

#include <algorithm>

#include "query/bind/calls.hpp"
#include "query/output/formats.hpp"

namespace caliq {

bool is_picture(const Format& format) {
  return &format == &folded_format || &format == &flame_graph_format || &format == &html_format;
}

calql::Query complete_picture(calql::Query query, const Format& format) {
  std::erase_if(query.select, [](const calql::SelectItem& item) {
    return is_path(item.term) || is_star(item.term);
  });
  // A report adds up each run's records itself, and sorting would only mix up the runs.
  const bool takes_records = &format == &html_format && query.group_by.empty();
  if (takes_records && !query.limit) query.order_by.clear();
  if (query.select.empty() && query.aggregates.empty()) {
    const calql::Term time{{"time"}};
    query.select.push_back({takes_records ? time : calql::Term{{"sum"}, true, {time}}});
  }
  const bool names_path =
      std::ranges::any_of(query.group_by, [](const calql::Term& key) { return is_path(key); });
  if (!query.group_by.empty() && !names_path) query.group_by.push_back({{"path"}});
  return query;
}

}  // namespace caliq
