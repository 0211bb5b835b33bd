#include "query/bind/calls.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <caliq/error.hpp>

#include "calql/diagnostics.hpp"
#include "calql/parser.hpp"
#include "calql/printer.hpp"
#include "format/support/fill_in.hpp"
#include "query/output/formats.hpp"

namespace caliq {
namespace {

using calql::Term;
using calql::Word;

std::string_view name_of(const Function& function) {
  return function.signature.name;
}
std::string_view name_of(const Aggregate& aggregate) {
  return aggregate.signature.name;
}
std::string_view name_of(const Format* format) {
  return format->name;
}
std::string_view name_of(const Parameter& parameter) {
  return parameter.name;
}

template <class Entry>
const Entry* find_named(std::span<const Entry> table, std::string_view name) {
  const auto found = std::find_if(table.begin(), table.end(),
                                  [&](const Entry& entry) { return name_of(entry) == name; });
  return found != table.end() ? &*found : nullptr;
}

template <class Entry>
[[noreturn]] void reject_unknown(std::span<const Entry> table, const Word& word,
                                 std::string_view name, std::string_view kind) {
  std::vector<std::string_view> names;
  for (const Entry& entry : table) names.push_back(name_of(entry));
  std::string hint = calql::suggestion(name, names);
  if (hint.empty() && !names.empty()) hint = fill_in("; there are {}", fmt::join(names, ", "));
  reject(word, fill_in("unknown {} {}{}", kind, name, hint));
}

template <class Entry>
const Entry& require_named(std::span<const Entry> table, const Word& word, std::string_view kind) {
  const Entry* found = find_named(table, calql::lower_case(word.text));
  if (found == nullptr) reject_unknown(table, word, word.text, kind);
  return *found;
}

bool takes(const Signature& signature, std::size_t arguments) {
  return arguments >= signature.min_operands + (signature.factor == Factor::required ? 1 : 0) &&
         (arguments <= signature.max_operands ||
          (signature.factor != Factor::none && arguments - 1 == signature.max_operands));
}

template <class Callee>
Call<Callee> match_arguments(const Callee& callee, const Term& term) {
  const Signature& signature = callee.signature;
  Call<Callee> call{&callee, term.arguments, Value::of(std::int64_t{1}), ""};
  if (signature.name == "count" && call.operands.size() == 1 && is_star(call.operands[0]))
    call.operands.clear();
  if (!takes(signature, call.operands.size())) {
    reject(term.word, fill_in("wrong number of arguments; expected {}({})", signature.name,
                              signature.parameters));
  }
  if (call.operands.size() > signature.max_operands) {
    call.factor_text = calql::to_text(call.operands.back(), false);
    call.factor = parse_number(call.factor_text);
    if (!call.factor)
      reject(call.operands.back().word, fill_in("expected a number, found {}", call.factor_text));
    call.operands.pop_back();
  }
  return call;
}

void set_argument(const Parameter& parameter, std::string value, const Word& word,
                  FormatArguments& arguments) {
  if (parameter.kind == Parameter::Kind::flag) {
    const auto is_on = parse_cell(Type::boolean, value);
    if (!is_on) reject(word, fill_in("{} is true or false, not {}", parameter.name, value));
    if (*is_on == 0) return void(arguments.values.erase(parameter.name));
  } else if (parameter.kind == Parameter::Kind::number) {
    const auto number = parse_cell(Type::int64, value);
    if (!number) reject(word, fill_in("{} is a whole number, not {}", parameter.name, value));
    value = std::to_string(std::max<std::int64_t>(static_cast<std::int64_t>(*number), 0));
  }
  arguments.values[parameter.name] = std::move(value);
}

/// An argument is `name=value`, a flag's name, or the value for its position.
void read_argument(const Format& format, std::size_t position, const Word& word,
                   FormatArguments& arguments) {
  const std::span<const Parameter> parameters = format.parameters;
  const std::string_view text = word.text;
  const std::size_t equals = text.find('=');
  const std::string_view name = text.substr(0, equals);
  // Caliper reads an argument twice, so scripts quote it twice.
  const auto value_of = [&](std::string_view value) {
    const bool is_quoted_again =
        word.span.source && value.size() > 1 && value.starts_with('"') && value.ends_with('"');
    return is_quoted_again ? calql::unquote(value) : std::string(value);
  };
  const Parameter* named = find_named(parameters, name);
  if (named != nullptr && (equals != text.npos || named->kind == Parameter::Kind::flag)) {
    return set_argument(*named, equals != text.npos ? value_of(text.substr(equals + 1)) : "true",
                        word, arguments);
  }
  const Parameter* placed = position < parameters.size() ? &parameters[position] : nullptr;
  const bool fits =
      placed != nullptr && (placed->kind == Parameter::Kind::required_text || word.is_quoted ||
                            (placed->kind == Parameter::Kind::text
                                 ? equals == text.npos
                                 : parse_number(text) || parse_cell(Type::boolean, text)));
  if (!fits) reject_unknown(parameters, word, name, fill_in("argument of {}:", format.name));
  set_argument(*placed, value_of(text), word, arguments);
}

const Format& default_format(const calql::Query& query, const Destination& destination) {
  if (const Format* format = format_for_suffix(destination.path)) return *format;
  if (!destination.is_terminal) return cali_format;
  const auto selects = [&](const auto& test) {
    return std::any_of(query.select.begin(), query.select.end(),
                       [&](const auto& item) { return test(item.term); });
  };
  const bool may_show_path = query.select.empty() || selects(is_star) || selects(is_path) ||
                             std::ranges::any_of(query.group_by, is_path);
  return may_show_path ? tree_or_table_format : table_format;
}

}  // namespace

void reject(const Word& word, std::string_view message) {
  throw Error(calql::point_at(word.span, message));
}

const Format* format_for_suffix(std::string_view path) {
  const Format* best = nullptr;
  for (const Format* format : formats()) {
    const std::size_t longest = best != nullptr ? best->suffix.size() : 0;
    if (format->suffix.size() > longest && path.ends_with(format->suffix)) best = format;
  }
  return best;
}

bool is_path(const Term& term) {
  return !term.is_call && (term.word.text == "path" || term.word.text == "prop:nested");
}

bool is_star(const Term& term) {
  return !term.is_call && term.word.text == "*" && !term.word.is_quoted;
}

bool is_globals(const Term& term) {
  return term.is_call && term.arguments.empty() && calql::lower_case(term.word.text) == "globals";
}

bool could_be_aggregate(const Term& term) {
  const Aggregate* aggregate =
      term.is_call ? find_named(aggregates(), calql::lower_case(term.word.text)) : nullptr;
  return aggregate != nullptr &&
         (takes(aggregate->signature, term.arguments.size()) || !could_be_function(term));
}

bool could_be_function(const Term& term) {
  return term.is_operation || find_named(functions(), calql::lower_case(term.word.text)) != nullptr;
}

const Function& copying_function() {
  return *find_named(functions(), "first");
}

std::size_t whole_number(const Word& word, std::size_t least) {
  const auto number = parse_cell(Type::uint64, word.text);
  if (!number || *number < least)
    reject(word, fill_in("expected a whole number from {}, found {}", least, word.text));
  return *number;
}

Call<Function> resolve_function(const Term& term) {
  return match_arguments(
      require_named(term.is_operation ? operators() : functions(), term.word, "function"), term);
}

Call<Aggregate> resolve_aggregate(const Term& term) {
  if (!could_be_aggregate(term) &&
      find_named(aggregates(), calql::lower_case(term.word.text)) == nullptr &&
      could_be_function(term)) {
    reject(term.word, fill_in("{} is a function of one record, not an aggregate", term.word.text));
  }
  Call<Aggregate> call = match_arguments(require_named(aggregates(), term.word, "aggregate"), term);
  if (call.factor_text.empty()) call.factor = Value::of(call.callee->default_factor);
  const bool is_percentile =
      call.callee->measures.front().quantity->state == StateKind::percentiles;
  if (is_percentile && !(call.factor.real() >= 0 && call.factor.real() <= 100))
    reject(term.arguments.back().word, "a percentile is from 0 to 100");
  return call;
}

void resolve_format(const calql::Query& query, const Destination& destination,
                    PresentationPlan& plan) {
  plan.format = query.format ? require_named(formats(), query.format->word, "format")
                             : &default_format(query, destination);
  if (query.format) {
    const Term& term = *query.format;
    for (std::size_t i = 0; i < term.arguments.size(); ++i)
      read_argument(*plan.format, i, term.arguments[i].word, plan.arguments);
    for (const Parameter& parameter : plan.format->parameters) {
      if (parameter.kind == Parameter::Kind::required_text && !plan.arguments.has(parameter.name)) {
        reject(term.word, fill_in("{} needs the argument {}", plan.format->name, parameter.name));
      }
    }
  }
  plan.needs = plan.format->needs(plan.arguments);
}

}  // namespace caliq
