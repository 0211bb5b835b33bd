#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>

#include "format/reader.hpp"
#include "query/exec/ordered_tasks.hpp"

namespace caliq {

class StateReader;
class StateWriter;

using Warn = std::function<void(const std::string& message)>;

/// How much of a job's input lies somewhere.
struct InputExtent {
  std::uint64_t rows = 0;
  std::uint64_t runs = 0;  ///< that end there
  std::uint64_t inputs = 0;
  std::uint64_t skipped_inputs = 0;

  /// Throws an Error if there were inputs, and all were bad.
  void refuse_if_all_skipped() const;
};

/// What the stages of one job share.
struct Job {
  Catalog& catalog;
  unsigned threads = 1;
  Warn warn;  ///< may throw, to make a warning an error
  /// What a sort or a percentile may keep in memory before it uses a temporary file.
  std::size_t memory_budget = ~std::size_t{0};
};

/// A step that batches flow into. A stage passes them on, or keeps what it needs until `finish`.
class Stage {
 public:
  /// One thread's side of the stage. Workers are made and destroyed on one thread.
  class Worker {
   public:
    virtual ~Worker() = default;

    /// May change the batch.
    virtual void consume(Batch& batch, Turn& turn) = 0;

    virtual Pruner* pruner() { return nullptr; }

    /// See Demand.
    [[nodiscard]] virtual bool takes_transient_shapes() const { return false; }
  };

  virtual ~Stage() = default;

  virtual std::unique_ptr<Worker> worker() = 0;

  /// After the last batch.
  virtual void finish() {}

  /// For a partial result: writes what the stage has kept so far, in place of `finish`.
  virtual void save(StateWriter& /*out*/) {}

  /// Takes up what the same stage has saved of the input that comes next.
  virtual void merge(StateReader& /*in*/) {}
};

/// A stage that hands each batch to a function, in order.
class Visit : public Stage {
 public:
  explicit Visit(std::function<void(Batch&)> visit) : visit_(std::move(visit)) {}
  std::unique_ptr<Worker> worker() override;

 private:
  std::function<void(Batch&)> visit_;
};

/// Sends records that are in memory into a stage. The last run must end at the last record.
/// All of them inherit the chain `inherited`.
void feed(const Job& job, std::span<const Record> records, std::span<const RunEnd> run_ends,
          Stage& stage, const Node* inherited = nullptr);

/// Makes `count` records, from the one at `begin`, in an arena. It is called on any thread.
using MakeRecords =
    std::function<std::span<const Record>(std::size_t begin, std::size_t count, Arena& arena)>;

/// The same for `size` records that are made as they are needed.
void feed(const Job& job, std::size_t size, const MakeRecords& make,
          std::span<const RunEnd> run_ends, Stage& stage, const Node* inherited = nullptr);

/// Cuts a list of records into slices for threads to share; there is at least one.
struct Slicing {
  static constexpr std::size_t slice_records = 8192;

  std::size_t records;

  [[nodiscard]] std::size_t count() const { return records / slice_records + 1; }
  [[nodiscard]] static std::size_t begin(std::size_t slice) { return slice * slice_records; }
  [[nodiscard]] std::size_t size(std::size_t slice) const {
    return std::min(slice_records, records - begin(slice));
  }

  /// The ends that come before one of the slice's records; in the last slice, those after it too.
  [[nodiscard]] static std::span<const RunEnd> ends_in(std::size_t slice,
                                                       std::span<const RunEnd> run_ends);
};

}  // namespace caliq
