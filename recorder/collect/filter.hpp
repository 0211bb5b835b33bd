#pragma once

#include <string>
#include <vector>

#include "format/support/id_table.hpp"
#include "query/expression/pattern.hpp"
#include "recorder/core/event.hpp"
#include "recorder/core/world.hpp"

namespace caliq::recorder {

/// A list of names, `match(names)`, `startswith(prefixes)` and `regex(expressions)`.
class Patterns {
 public:
  Patterns() = default;

  /// Throws an Error.
  explicit Patterns(const std::string& list);

  [[nodiscard]] bool empty() const {
    return names_.empty() && prefixes_.empty() && expressions_.empty();
  }
  [[nodiscard]] bool match(std::string_view name) const;

 private:
  std::vector<std::string> names_;
  std::vector<std::string> prefixes_;
  std::vector<Pattern> expressions_;
};

/// Which annotations a channel measures.
struct Filter {
  bool follows_annotations = true;  ///< if not, only snapshots count
  unsigned level = 0;
  std::vector<std::string> triggers;  ///< the attributes that count; all if empty
  Patterns included;
  Patterns excluded;
  Patterns branches;
  bool is_main_thread_only = false;
  MpiCalls mpi_calls = {};
};

/// A filter's answers for one thread, worked out once for each path.
class Verdicts {
 public:
  Verdicts(const Filter& filter, bool is_main_thread)
      : filter_(filter), is_shut_(filter.is_main_thread_only && !is_main_thread) {}

  [[nodiscard]] bool is_shut() const { return is_shut_; }
  bool passes(const Path& path) { return judge(path).passes; }

  bool follows_messages(const Path& path) {
    return filter_.mpi_calls.with_messages && passes(path);
  }

  /// For an attribute that is no part of the path, and changes inside `path`.
  bool passes(const Key& key, Value value, const Path& path) {
    if (!judge(path).is_in_branch) return false;
    if (is_text(value.type)) return accepts(key, value);
    std::optional<bool>& answer = by_key_[key.id];
    return answer ? *answer : answer.emplace(accepts(key, value));
  }

 private:
  struct Verdict {
    bool is_known = false;
    bool passes = false;
    bool is_in_branch = false;
  };

  Verdict judge(const Path& path) {
    const Verdict known = by_path_[path.id];
    return known.is_known ? known : judge_anew(path);
  }

  Verdict judge_anew(const Path& path);
  [[nodiscard]] bool accepts(const Key& key, Value value) const;

  const Filter& filter_;
  bool is_shut_;
  IdTable<Verdict> by_path_;
  IdTable<std::optional<bool>> by_key_;  ///< for values that are not text
};

}  // namespace caliq::recorder
