#include "query/commands/flags.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <caliq/error.hpp>
#include <set>

#include "calql/parser.hpp"
#include "format/support/fill_in.hpp"
#include "format/support/text.hpp"

namespace caliq {
namespace {

using calql::Comparison;

/// Cuts at the separators that are not escaped, quoted or in parentheses.
std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  std::size_t begin = 0;
  int depth = 0;
  bool is_quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '\\') ++i;
    is_quoted ^= c == '"';
    if (!is_quoted) depth += c == '(' ? 1 : c == ')' && depth > 0 ? -1 : 0;
    if (c != separator || is_quoted || depth > 0) continue;
    parts.push_back(text.substr(begin, i - begin));
    begin = i + 1;
  }
  parts.push_back(text.substr(begin));
  return parts;
}

std::string_view unpadded(std::string_view text) {
  return trimmed(text, " ");
}

/// What stands before a comparison, without the sign that negates it.
std::string_view name_in(std::string_view term) {
  term = unpadded(term);
  term.remove_prefix(term.starts_with('-') ? 1 : 0);
  return unpadded(term.substr(0, std::min(term.find_first_of("=<>"), term.find("!="))));
}

class ListReader {
 public:
  ListReader(std::vector<Input>& inputs, const ReadOptions& options)
      : inputs_(inputs), options_(options) {}

  std::vector<std::string> names(std::string_view list) {
    return items(list, [&](auto pieces) {
      return longest_name(pieces, [](auto text) { return unpadded(text); });
    });
  }

  /// A value may have colons of its own, so it runs on until a name that the data has.
  std::vector<std::string> conditions(std::string_view list) {
    return items(list, [&](std::span<const std::string_view> pieces) {
      std::size_t count = longest_name(pieces, name_in);
      const bool has_value =
          joined(pieces.first(count)).find_first_of("=<>") != std::string_view::npos;
      while (has_value && count < pieces.size() &&
             !is_known(name_in(
                 joined(pieces.subspan(count, longest_name(pieces.subspan(count), name_in)))))) {
        ++count;
      }
      return count;
    });
  }

 private:
  static std::string_view joined(std::span<const std::string_view> pieces) {
    return {pieces.front().begin(), pieces.back().end()};
  }

  /// `take` says how many of the pieces between colons make up the next item.
  template <class Take>
  std::vector<std::string> items(std::string_view list, const Take& take) {
    std::vector<std::string> result;
    for (const std::string_view part : split(list, ',')) {
      const std::vector<std::string_view> pieces = split(part, ':');
      for (std::span<const std::string_view> rest = pieces; !rest.empty();) {
        const std::size_t count = rest.size() > 1 ? take(rest) : 1;
        if (const auto item = unpadded(joined(rest.first(count))); !item.empty())
          result.emplace_back(item);
        rest = rest.subspan(count);
      }
    }
    return result;
  }

  template <class NameOf>
  std::size_t longest_name(std::span<const std::string_view> pieces, const NameOf& name_of) {
    std::size_t count = 1;
    for (std::size_t more = 2; more <= pieces.size(); ++more) {
      const std::string_view name = name_of(joined(pieces.first(more)));
      const bool reaches_last_piece = name.end() > pieces[more - 1].begin();
      if (reaches_last_piece &&
          (is_known(name) || (name.starts_with('-') && is_known(name.substr(1)))))
        count = more;
    }
    return count;
  }

  /// As it is, or as the operand in the name of a result.
  bool is_known(std::string_view name) {
    if (known_.empty()) read_names();
    const std::size_t mark = name.find('#');
    return known_.contains(name) ||
           (mark != std::string_view::npos && is_known(name.substr(mark + 1)));
  }

  void read_names() {
    for (Input& input : inputs_) make_rereadable(input);
    Catalog catalog;
    ReadOptions quiet{options_.threads, options_.skips_bad_files, options_.salvages};
    Visit nothing([](Batch&) {});
    read_inputs({catalog, quiet.threads, quiet.warn}, inputs_, {}, nothing, quiet);
    known_ = {"path", "prop:nested", "file"};
    for (const Attribute* attribute : catalog.edit().attributes()) {
      known_.emplace(attribute->name.text());
      if (attribute->alias) known_.emplace(attribute->alias.text());
    }
  }

  std::vector<Input>& inputs_;
  const ReadOptions& options_;
  std::set<std::string, std::less<>> known_;
};

calql::Condition read_condition(std::string_view term) {
  constexpr std::array<std::pair<std::string_view, Comparison>, 6> signs{
      {{"!=", Comparison::equal},
       {"<=", Comparison::less_or_equal},
       {">=", Comparison::greater_or_equal},
       {"=", Comparison::equal},
       {"<", Comparison::less},
       {">", Comparison::greater}}};
  const std::string_view name = name_in(term);
  calql::Condition condition{.is_negated = term.starts_with('-'),
                             .subject = {{calql::unquote(name)}}};
  const std::string_view rest = unpadded({name.end(), term.end()});
  const auto* sign =
      std::ranges::find_if(signs, [&](const auto& entry) { return rest.starts_with(entry.first); });
  if (name.empty() || (sign != signs.end() && rest == sign->first)) {
    throw Error("--select", fill_in("expected a, -a, a=v, a<v or a>v, found {}", term));
  }
  if (sign != signs.end()) {
    condition.comparison = sign->second;
    condition.excludes = sign->first == "!=";
    condition.values = {{{calql::unquote(unpadded(rest.substr(sign->first.size())))}}};
  }
  return condition;
}

void set_aggregates(const std::string& list, calql::Query& query) {
  std::vector<std::string_view> calls;
  for (const std::string_view part : split(list, ',')) {
    for (const std::string_view call : split(part, ':')) calls.push_back(call);
  }
  const std::string text = list.empty() ? "count()" : fill_in("{}", fmt::join(calls, ","));
  for (calql::Term& call : parse_query("aggregate " + text).aggregates)
    query.aggregates.push_back(std::move(call));
  query.group_by.clear();
}

void set_format(const QueryFlags& flags, ListReader& lists, calql::Query& query) {
  if (flags.format) query.format = calql::Term{{*flags.format}};
  if (!query.format) return;
  const auto add = [&](std::string_view format, const std::string& argument) {
    if (query.format->word.text != format) return;
    query.format->is_call = true;
    query.format->arguments.push_back({{argument}});
  };
  if (flags.format_template) add("format", "format=" + *flags.format_template);
  if (flags.title) add("format", "title=" + *flags.title);
  if (flags.path_attributes) {
    add("tree", fill_in("path-attributes={}", fmt::join(lists.names(*flags.path_attributes), ",")));
  }
}

}  // namespace

calql::Query build_query(const QueryFlags& flags, std::vector<Input>& inputs,
                         const ReadOptions& options) {
  calql::Query query = parse_query(flags.query);
  ListReader lists(inputs, options);
  if (flags.select) {
    query.where.clear();
    for (const std::string& term : lists.conditions(*flags.select))
      query.where.push_back(read_condition(term));
  }
  for (const std::string& name : lists.names(flags.print_attributes.value_or(""))) {
    name.starts_with('-') ? query.excluded.push_back({name.substr(1)})
                          : query.select.push_back({{{name}}});
  }
  if (flags.aggregate) set_aggregates(*flags.aggregate, query);
  if (flags.aggregate_key) {
    query.group_by.clear();
    query.is_grand_total = flags.aggregate_key == "none";
    for (const std::string& name : lists.names(query.is_grand_total ? "" : *flags.aggregate_key))
      query.group_by.push_back({{name}});
  }
  for (const std::string& name : lists.names(flags.sort_by.value_or("")))
    query.order_by.push_back({{{name}}});
  set_format(flags, lists, query);
  return query;
}

}  // namespace caliq
