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

  /// Whether a mark at `path` asks the channel for a record. `own` is the channel's number.
  bool is_asked(std::uint64_t snapshot, std::uint64_t own, const Path& path) {
    return snapshot == all_channels || snapshot == own ||
           (snapshot == message_channels && filter_.mpi_calls.with_messages && passes(path));
  }

  /// For an attribute that is no part of the path, and changes inside `path`.
  bool passes(const Key& key, Value value, const Path& path);

 private:
  struct Verdict {
    bool is_known = false;
    bool passes = false;
    bool is_in_branch = false;
  };

  Verdict judge(const Path& path);
  [[nodiscard]] bool accepts(const Key& key, Value value) const;

  const Filter& filter_;
  bool is_shut_;
  IdTable<Verdict> by_path_;
};

}  // namespace caliq::recorder
