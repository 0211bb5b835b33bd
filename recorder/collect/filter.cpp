#include "recorder/collect/filter.hpp"

#include <algorithm>
#include <caliq/error.hpp>

#include "recorder/config/syntax.hpp"

namespace caliq::recorder {

namespace {

Pattern whole_name_pattern(const std::string& source) try {
  regular_expression(source);  // so that a message shows what was written
  return regular_expression("\\A(?:" + source + ")\\z");
} catch (const Error& error) {
  throw Error("regex(" + source + ")", error.what());
}

}  // namespace

Patterns::Patterns(const std::string& list) {
  for (const Item& item : parse_items(list)) {
    if (!item.arguments) {
      names_.push_back(item.value ? item.name + '=' + *item.value : item.name);
      continue;
    }
    for (const std::string& word : parse_words(*item.arguments)) {
      if (item.name == "match") {
        names_.push_back(word);
      } else if (item.name == "startswith") {
        prefixes_.push_back(word);
      } else if (item.name == "regex") {
        expressions_.push_back(whole_name_pattern(word));
      } else {
        throw Error(item.name + "(...) is no pattern; there are match, startswith and regex");
      }
    }
  }
}

bool Patterns::match(std::string_view name) const {
  const auto starts = [&](const std::string& prefix) { return name.starts_with(prefix); };
  const auto fits = [&](const Pattern& expression) { return expression(name); };
  return std::ranges::contains(names_, name) || std::ranges::any_of(prefixes_, starts) ||
         std::ranges::any_of(expressions_, fits);
}

[[gnu::noinline]] bool Verdicts::accepts(const Key& key, Value value) const {
  const std::vector<std::string>& triggers = filter_.triggers;
  if (is_shut_ || !filter_.follows_annotations || !key.makes_events() ||
      key.level() < filter_.level)
    return false;
  if (!triggers.empty() && !std::ranges::contains(triggers, key.name)) return false;
  if (!is_text(value.type)) return filter_.included.empty();
  if (key.name == mpi_function_name && world.library != nullptr &&
      !filter_.mpi_calls.has(value.text()))
    return false;
  return !filter_.excluded.match(value.text()) &&
         (filter_.included.empty() || filter_.included.match(value.text()));
}

[[gnu::noinline]] Verdicts::Verdict Verdicts::judge_anew(const Path& path) {
  bool is_in_branch = filter_.branches.empty();
  for (const Node* node = path.own_node(); node != nullptr && !is_in_branch; node = node->parent)
    is_in_branch = filter_.branches.match(to_string(node->value));
  const bool passes = path.depth > 0 && is_in_branch && accepts(*path.key, path.node->value);
  return by_path_[path.id] = {true, passes, is_in_branch};
}

}  // namespace caliq::recorder
