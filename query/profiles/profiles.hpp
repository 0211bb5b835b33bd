#pragma once

// Runs in the form that Hatchet and Thicket hold: one tree of regions, and a row for each run,
// region and rank. Names, numbers and types follow Hatchet's reader of .cali files.

#include <string>
#include <vector>

#include "query/query.hpp"

namespace caliq {

struct ProfileOptions {
  bool uses_native_names = false;              ///< and not the stored aliases
  std::vector<std::string> text_attributes{};  ///< other text is left out
};

/// All its text is UTF-8. An index that refers to nothing is -1.
struct Profiles {
  struct Region {
    std::int32_t parent;  ///< it comes earlier
    std::string name;
    std::string kind;  ///< function, kernel or memcpy
    bool has_records;  ///< when it was first seen, or else it was only part of a longer path
  };

  struct Column {
    std::string title;
    /// Integers become doubles, with NaN, if any is missing. Text is an index into `text_sets`.
    Type type = Type::none;
    std::vector<Cell> cells = {};
  };

  /// The columns of a run, in order, and whether each is a metric.
  using Schema = std::vector<std::pair<std::uint32_t, bool>>;

  struct Run {
    std::string file;
    std::uint32_t schema;
    bool has_ranks;
    /// Names and values, as indexes into `texts`. A name with several levels has several entries.
    std::vector<std::pair<std::uint32_t, std::uint32_t>> globals;
  };

  std::vector<Region> regions;
  std::vector<Schema> schemas;
  std::vector<Run> runs;
  std::vector<std::string> texts;
  std::vector<std::vector<std::uint32_t>> text_sets;

  // For each row.
  std::vector<std::int64_t> run;
  std::vector<std::int64_t> region;
  std::vector<std::int64_t> number;  ///< of the region within its run: Hatchet's `nid`
  std::vector<std::int64_t> rank;    ///< 0 in a run without ranks
  std::vector<Column> columns;
};

/// Sums the records of each run by region and rank. Regions and ranks without records get zeros.
Profiles read_profiles(std::vector<Input> inputs, const ReadOptions& read,
                       const ProfileOptions& options);

}  // namespace caliq
