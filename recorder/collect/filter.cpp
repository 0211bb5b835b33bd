#include "recorder/collect/filter.hpp"

#include <regex.h>

#include <algorithm>
#include <caliq/error.hpp>
#include <deque>

#include "recorder/config/syntax.hpp"

namespace caliq::recorder {

/// POSIX's matcher, since std::regex overflows the stack on a long name.
struct Patterns::Expressions {
  Expressions() = default;
  Expressions(const Expressions&) = delete;
  Expressions& operator=(const Expressions&) = delete;
  ~Expressions() {
    for (regex_t& expression : compiled) regfree(&expression);
  }

  void add(const std::string& source) {
    std::string whole = "^(";
    for (std::size_t i = 0; i < source.size(); ++i) {
      const std::string piece = source.substr(i, source[i] == '\\' ? 2 : 1);
      whole += piece == "\\d" ? "[0-9]" : piece;
      i += piece.size() - 1;
    }
    regex_t& expression = compiled.emplace_back();
    if (const int status = regcomp(&expression, (whole + ")$").c_str(), REG_EXTENDED | REG_NOSUB)) {
      std::array<char, 128> cause{};
      regerror(status, &expression, cause.data(), cause.size());
      compiled.pop_back();
      throw Error("regex(" + source + ")", cause.data());
    }
  }

  std::deque<regex_t> compiled;
};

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
        if (!expressions_) expressions_ = std::make_shared<Expressions>();
        expressions_->add(word);
      } else {
        throw Error(item.name + "(...) is no pattern; there are match, startswith and regex");
      }
    }
  }
}

bool Patterns::match(std::string_view name) const {
  const auto starts = [&](const std::string& prefix) { return name.starts_with(prefix); };
  const auto fits = [&](const regex_t& expression) {
    return regexec(&expression, std::string(name).c_str(), 0, nullptr, 0) == 0;
  };
  return std::find(names_.begin(), names_.end(), name) != names_.end() ||
         std::any_of(prefixes_.begin(), prefixes_.end(), starts) ||
         (expressions_ &&
          std::any_of(expressions_->compiled.begin(), expressions_->compiled.end(), fits));
}

bool Verdicts::accepts(const Key& key, Value value) const {
  const std::vector<std::string>& triggers = filter_.triggers;
  if (is_shut_ || !filter_.follows_annotations || !key.makes_events() ||
      key.level() < filter_.level)
    return false;
  if (!triggers.empty() && std::find(triggers.begin(), triggers.end(), key.name) == triggers.end())
    return false;
  if (!is_text(value.type)) return filter_.included.empty();
  if (key.name == mpi_function_name && world.library != nullptr &&
      !filter_.mpi_calls.has(value.text()))
    return false;
  return !filter_.excluded.match(value.text()) &&
         (filter_.included.empty() || filter_.included.match(value.text()));
}

Verdicts::Verdict Verdicts::judge(const Path& path) {
  if (by_path_[path.id].is_known) return by_path_[path.id];
  bool is_in_branch = filter_.branches.empty();
  for (const Node* node = path.own_node(); node != nullptr && !is_in_branch; node = node->parent)
    is_in_branch = filter_.branches.match(to_string(node->value));
  const bool passes = path.depth > 0 && is_in_branch && accepts(*path.key, path.node->value);
  return by_path_[path.id] = {true, passes, is_in_branch};
}

bool Verdicts::passes(const Key& key, Value value, const Path& path) {
  return judge(path).is_in_branch && accepts(key, value);
}

}  // namespace caliq::recorder
