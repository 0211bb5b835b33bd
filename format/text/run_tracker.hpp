#pragma once

#include <boost/unordered/unordered_flat_set.hpp>

#include <optional>

#include "format/text/row_groups.hpp"

namespace caliq::text {

/// Follows the runs of one text input from chunk to chunk, and adds their spans to batches. Call it
/// in the order of the input.
///
/// Globals come last, so where a run goes on past a chunk it reads ahead for them. That would
/// double the cost of most queries; so if it may, it guesses that a name which the first chunk has
/// for its records is no global, and checks that when the run ends.
class RunTracker {
 public:
  RunTracker(const Source& source, Dictionary& dictionary)
      : source_(source), dictionary_(dictionary) {}

  /// The run goes on at `offset`, and has had the rows of `groups` from `first_row` on.
  void continue_run(Batch& batch, Catalog::Editor& editor, std::uint64_t offset,
                    const RowGroups& groups, std::uint32_t first_row);

  /// Throws a MissedGlobal at `line`.
  void end_run(Batch& batch, Catalog::Editor& editor, Record globals, std::uint32_t end_row,
               std::uint64_t line);

  [[nodiscard]] bool has_ended_any() const { return has_ended_any_; }

 private:
  Name file(Catalog::Editor& editor) { return file_ ? file_ : file_ = editor.name(source_.name); }
  void doubt_guesses(std::uint64_t offset, const RowGroups& groups, std::uint32_t first_row);
  void refuse_missed_globals(const Node* given, const Node* due, std::uint64_t line) const;

  const Source& source_;
  Dictionary& dictionary_;
  Name file_;
  bool has_ended_any_ = false;
  std::optional<const Node*> inherited_;  ///< by the current run's records in earlier chunks
  boost::unordered_flat_set<const Shape*> covered_;  ///< the shapes of those
  bool has_read_ahead_ = false;                      ///< to the end of the current run
};

}  // namespace caliq::text
