#pragma once

// What every encoding's reader offers. A reader cuts its input into chunks, at places that depend
// on the input alone, and each chunk goes through three steps:
//
//   scan    any thread, any order   finds the structure, knowing nothing of earlier chunks
//   bind    in input order          resolves the file's ids against the catalog
//   decode  any thread, any order   reads the values that were asked for
//
// Only `bind` is serial, and it works per node and per shape, not per record.

#include <caliq/error.hpp>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "format/batch.hpp"
#include "format/catalog.hpp"
#include "format/io/input.hpp"
#include "format/support/id_table.hpp"

namespace caliq {

/// What a job needs from its inputs. A reader may leave out everything else.
struct ReadRequest {
  /// If set: beside the path, the only nodes that the job and its pruner look at.
  std::optional<std::vector<Name>> context;
  bool all_context = false;  ///< but records that the pruner lets through need all of theirs
  bool all_columns = false;
  std::vector<Name> columns;    ///< the immediate values to read, by name or alias
  std::vector<Name> inherited;  ///< the names that a record takes from its run if it lacks them
  Name file;                    ///< set if records inherit their run's file, under this name
  /// A reader may take a name that records have not to be a global too, until the run ends. It
  /// then throws a MissedGlobal if that was wrong.
  bool may_guess = true;
  bool runs = false;  ///< where each run ends, and its globals
  std::function<bool(const Shape&)>
      runs_for;                ///< if set: the same, where records have such a shape
  std::vector<Name> run_wide;  ///< such a shape has one of these, so their runs must not be cut
  bool definitions = false;    ///< Batch::definitions and Batch::storage
  bool verify = false;         ///< check even the bytes that the job does not need
  bool salvage = false;        ///< read past damage, where the encoding allows
};

/// Records in earlier batches should have inherited a global.
class MissedGlobal final : public Error {
 public:
  using Error::Error;
};

/// The smallest and the largest value of a column; both none if that is unknown.
struct ValueRange {
  Value min;
  Value max;
};

/// Lets a reader skip records that the job would drop anyway.
class Pruner {
 public:
  virtual ~Pruner() = default;

  /// False only if no record is wanted that has this shape, has values in these ranges (one for
  /// each column, or none at all) and inherits these globals.
  virtual bool may_match(const Shape& shape, std::span<const ValueRange> ranges,
                         const Node* inherited) = 0;
};

/// One thread's view of what its job wants decoded.
class Demand {
 public:
  /// `pruner` may be null.
  Demand(const ReadRequest& request, Pruner* pruner) : request_(request), pruner_(pruner) {}

  /// The columns to read in records of this shape.
  std::span<const std::uint32_t> slots(const Shape& shape);

  /// Whether the job is done with a shape when it is done with its batch; see `transient_id`.
  bool takes_transient_shapes = false;

  [[nodiscard]] bool prunes() const { return pruner_ != nullptr; }

  /// See Pruner. `ranges` is empty if they are unknown.
  bool may_match(const Shape& shape, std::span<const ValueRange> ranges, const Node* inherited) {
    return pruner_ == nullptr || pruner_->may_match(shape, ranges, inherited);
  }

  /// Room for a reader's own use, which holds anything at first.
  std::uint32_t& note_on(const Shape& shape) { return notes_[shape.id]; }

 private:
  const ReadRequest& request_;
  Pruner* pruner_;
  IdTable<std::uint32_t> notes_;
  IdTable<std::optional<std::vector<std::uint32_t>>> slots_;  ///< by list of columns
};

struct Source;

/// All three steps get the same batch, which may also hold other chunks. They throw Error.
class Chunk {
 public:
  virtual ~Chunk() = default;

  /// `previous` is the chunk before this one in the batch, if any, and of any input.
  virtual void scan(Batch& batch, const Chunk* previous) = 0;

  /// In place of `scan`, for a chunk that will be bound and never decoded.
  virtual void skim(Batch& batch) { scan(batch, nullptr); }

  /// Claims the batch's next rows and adds the runs that they belong to.
  virtual void bind(Batch& batch, Catalog::Editor& editor) = 0;

  /// Adds the segments. The chunk must outlive the batch's use.
  virtual void decode(Batch& batch, Demand& demand) = 0;

  /// After `scan`: about how much memory the chunk takes once it is decoded.
  [[nodiscard]] virtual std::size_t weight() const = 0;

  /// After `scan`: whether a file in another encoding may start in it, as after `cat`.
  [[nodiscard]] virtual bool may_hand_over() const { return false; }

  /// After `bind`, if one does: all the rest, for another reader. Later chunks of this one are
  /// empty.
  [[nodiscard]] virtual const Source* rest() const { return nullptr; }
};

/// Reads one input. It must outlive its chunks, and the catalog and the request must outlive it.
class Reader {
 public:
  virtual ~Reader() = default;

  /// The next chunk, or null at the end. Calls must not overlap.
  virtual std::unique_ptr<Chunk> next() = 0;

  /// How many of the input's stored bytes the chunks so far cover.
  [[nodiscard]] virtual std::uint64_t progress() const = 0;

  /// Whether `progress` depends on the input alone, so that processes agree on where parts meet.
  [[nodiscard]] virtual bool is_divisible() const { return false; }
};

}  // namespace caliq
