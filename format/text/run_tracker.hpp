#pragma once

#include <boost/unordered/unordered_flat_set.hpp>
#include <caliq/error.hpp>
#include <functional>
#include <optional>

#include "format/text/dictionary.hpp"

namespace caliq::text {

/// Records in earlier batches should have inherited a global.
class MissedGlobal final : public Error {
 public:
  using Error::Error;
};

/// Follows the runs of one text input from chunk to chunk, and adds their spans to batches. Call it
/// in the order of the input.
///
/// Globals come last, so where a run goes on past a chunk it reads ahead for them. That would
/// double the cost of most queries, so it takes a name that the run defines for its records not to
/// be a global too, and checks that when the run ends.
class RunTracker {
 public:
  RunTracker(const Source& source, Dictionary& dictionary)
      : source_(source), dictionary_(dictionary) {}

  /// The run goes on at `offset`. `is_on_records(name)` says whether its latest records have a
  /// name.
  void continue_run(Batch& batch, Catalog::Editor& editor, std::uint64_t offset,
                    const std::function<bool(Name)>& is_on_records);

  /// After `continue_run`, for each shape that it has covered.
  void note_covered(const Shape& shape) {
    if (!source_.request.inherited.empty() && std::exchange(last_covered_, &shape) != &shape)
      covered_.insert(&shape);
  }

  /// Throws a MissedGlobal at `line`.
  void end_run(Batch& batch, Catalog::Editor& editor, Record globals, std::uint32_t end_row,
               std::uint64_t line);

  [[nodiscard]] bool has_ended_any() const { return has_ended_any_; }

 private:
  Name file(Catalog::Editor& editor) { return file_ ? file_ : file_ = editor.name(source_.name); }
  void refuse_missed_globals(const Node* given, const Node* due, std::uint64_t line) const;

  const Source& source_;
  Dictionary& dictionary_;
  Name file_;
  bool has_ended_any_ = false;
  std::optional<const Node*> inherited_;  ///< by the current run's records in earlier chunks
  boost::unordered_flat_set<const Shape*> covered_;  ///< the shapes of those
  const Shape* last_covered_ = nullptr;
};

}  // namespace caliq::text
