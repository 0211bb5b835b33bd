#pragma once

// The batch is what flows from every reader to every operator.
//
// Its records are sorted into segments by shape. All records of a segment have the same node
// values and the same columns, so there is no validity bit and no per-record look-up: a condition
// on a region is decided once for the segment, and a sum is a loop over a dense array. The order
// of the records is not lost, since each segment knows the row number of each of its records, but
// a reader may put off working those out until someone asks.
//
// A batch owns its cells and their text. Both die when it is cleared.

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "format/context.hpp"
#include "format/support/arena.hpp"

namespace caliq {

/// Records of one shape, in the order of the input. Never empty.
struct Segment {
  const Shape* shape = nullptr;
  std::uint32_t size = 0;
  std::uint32_t first_row = 0;
  std::uint32_t run = 0;  ///< an index into Batch::runs, once the batch is split by run
  const Cell* const* columns = nullptr;  ///< one for each of the shape's; null where not requested
  const std::uint32_t* rows = nullptr;   ///< ascending; filled by Batch::load_rows
  const Node* inherited = nullptr;       ///< the requested globals of its run, as a chain
};

/// The rows of a batch that belong to one run: those from the previous span's end to `end_row`.
struct RunSpan {
  Run run;  ///< complete only if the run ends here
  std::uint32_t end_row = 0;
  bool ends = false;  ///< if not, the next batch continues the run
  const Node* inherited = nullptr;
};

/// What some part of a compact block takes.
struct Storage {
  std::string part;
  std::string encoding;
  std::uint64_t values = 0;
  std::uint64_t bytes = 0;
  std::uint64_t records = 0;  ///< of the block, in one of its parts
};

struct Batch {
  Arena arena{std::size_t{8} << 20};
  std::vector<Segment> segments;
  std::vector<RunSpan> runs;      ///< add to them with `add_span`
  std::uint32_t row_count = 0;    ///< rows that were read, whether or not a segment still has them
  std::uint64_t rows_before = 0;  ///< in all earlier batches
  std::uint64_t runs_before = 0;  ///< that ended in those
  std::vector<const Node*> definitions;  ///< the nodes that the input spelled out, if requested
  std::vector<Storage> storage;          ///< likewise
  std::vector<std::string> warnings;
  std::vector<std::function<void()>> row_loaders;

  /// A span that goes on with the last one's run takes its place, so each run has one.
  void add_span(const RunSpan& span);

  [[nodiscard]] std::size_t ended_runs() const {
    return runs.size() - (runs.empty() || runs.back().ends ? 0 : 1);
  }

  /// Call before reading Segment::rows.
  void load_rows();
  void clear();
};

/// The records of `segment` at `indexes`, which ascend and are not empty, in the batch's arena.
Segment gather_records(Batch& batch, Segment segment, std::span<const std::uint32_t> indexes);

/// The records of `segment` whose flag in `marks` equals `wanted`. The result may be empty.
Segment select_records(Batch& batch, const Segment& segment, const std::uint8_t* marks,
                       bool wanted = true);

/// What the records of these runs inherit, if it is the same for all.
std::optional<const Node*> common_inheritance(std::span<const RunSpan> runs);

/// Cuts segments where runs end, and sets their `run` and `inherited`.
void split_by_run(Batch& batch);

/// Adds records to a batch, as its next rows. Text is not copied.
void append_records(Batch& batch, std::span<const Record> records);

}  // namespace caliq
