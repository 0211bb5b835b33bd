#include "recorder/config/specs.hpp"

#include <algorithm>
#include <boost/json.hpp>
#include <caliq/error.hpp>

namespace caliq::recorder {
namespace {

namespace json = boost::json;

/// Specs written for Caliper have trailing commas, and strings that go over several lines.
json::value parse(std::string_view text) {
  std::string flat(text);
  bool is_in_string = false;
  for (std::size_t i = 0; i < flat.size(); ++i) {
    if (flat[i] == '\\')
      ++i;
    else if (flat[i] == '"')
      is_in_string = !is_in_string;
    else if (is_in_string && (flat[i] == '\n' || flat[i] == '\r' || flat[i] == '\t'))
      flat[i] = ' ';
  }
  json::parse_options options;
  options.allow_comments = options.allow_trailing_commas = true;
  json::parser parser({}, options);
  boost::system::error_code failure;
  const std::size_t used = parser.write(flat, failure);
  if (!failure) return parser.release();
  const std::string_view before = text.substr(0, used);
  throw Error("line " + std::to_string(std::count(before.begin(), before.end(), '\n') + 1) +
              " is not JSON: " + failure.message());
}

std::string text_of(const json::value& value) {
  return value.is_string() ? std::string(value.get_string()) : json::serialize(value);
}

const json::object& object_of(const json::value& value, std::string_view what) {
  if (!value.is_object())
    throw Error(std::string(what) + " must be a JSON object, and is " + json::serialize(value));
  return value.get_object();
}

/// A lone item counts as a list of one.
std::vector<const json::value*> items_of(const json::value* value) {
  if (value == nullptr) return {};
  if (!value->is_array()) return {value};
  std::vector<const json::value*> items;
  for (const json::value& item : value->get_array()) items.push_back(&item);
  return items;
}

std::vector<std::string> texts_of(const json::value* value) {
  std::vector<std::string> texts;
  for (const json::value* item : items_of(value)) texts.push_back(text_of(*item));
  return texts;
}

Pairs pairs_of(const json::value* value, const std::string& what) {
  Pairs pairs;
  if (value == nullptr) return pairs;
  for (const auto& member : object_of(*value, what))
    pairs.emplace_back(member.key(), text_of(member.value()));
  return pairs;
}

/// Text, or {"expr": ..., "as": ..., "unit": ...}.
std::string clause_item(const json::value& item) {
  if (!item.is_object()) return text_of(item);
  std::string text;
  if (const json::value* expression = item.get_object().if_contains("expr"))
    text = text_of(*expression);
  for (const std::string keyword : {"as", "unit"}) {
    if (const json::value* word = item.get_object().if_contains(keyword))
      text += ' ' + keyword + ' ' + json::serialize(*word);
  }
  return text;
}

/// {"local": CalQL, "cross": CalQL}, or a list of {"level": ..., "select": [...], "let": [...]}.
std::map<std::string, std::string> queries_of(const json::value* value) {
  std::map<std::string, std::string> queries;
  for (const json::value* entry : items_of(value)) {
    const json::object& clauses = object_of(*entry, "a query");
    const json::value* level = clauses.if_contains("level");
    if (level == nullptr && value->is_array()) throw Error("a query in a list needs a \"level\"");
    for (const auto& clause : clauses) {
      if (level == nullptr) queries[clause.key()] = text_of(clause.value());
      if (level == nullptr || clause.key() == "level") continue;
      for (const json::value* item : items_of(&clause.value()))
        queries[text_of(*level)] += ' ' + std::string(clause.key()) + ' ' + clause_item(*item);
    }
  }
  return queries;
}

std::vector<Spec> specs_of(const json::value* list) {
  std::vector<Spec> specs;
  for (const json::value* item : items_of(list)) {
    const json::object& members = object_of(*item, "a spec");
    const auto text = [&](std::string_view key, const std::string& otherwise = "") {
      const json::value* value = members.if_contains(key);
      return value != nullptr ? text_of(*value) : otherwise;
    };
    if (text("name").empty()) throw Error("a spec needs a \"name\"");
    specs.push_back({.name = text("name"),
                     .description = text("description"),
                     .services = texts_of(members.if_contains("services")),
                     .config = pairs_of(members.if_contains("config"), "\"config\""),
                     .type = text("type", "bool"),
                     .category = text("category"),
                     .inherits = texts_of(members.if_contains("inherit")),
                     .queries = queries_of(members.if_contains("query")),
                     .aliases = texts_of(members.if_contains("alias")),
                     .categories = texts_of(members.if_contains("categories")),
                     .defaults = pairs_of(members.if_contains("defaults"), "\"defaults\""),
                     .options = specs_of(members.if_contains("options"))});
  }
  return specs;
}

}  // namespace

Specs read_specs(std::string_view json, bool are_options) {
  const json::value root = parse(json);
  const json::object* lists = root.if_object();
  if (lists != nullptr && !lists->contains("name") &&
      (lists->contains("configs") || lists->contains("options")))
    return {specs_of(lists->if_contains("configs")), specs_of(lists->if_contains("options"))};
  return are_options ? Specs{{}, specs_of(&root)} : Specs{specs_of(&root), {}};
}

Pairs read_pairs(std::string_view json) {
  const json::value root = parse(json);
  return pairs_of(&root, "metadata");
}

}  // namespace caliq::recorder
