#pragma once

// Queries over records that a program holds, as the recorder does.

#include <string>
#include <vector>

#include "calql/ast.hpp"
#include "format/io/output.hpp"
#include "format/support/arena.hpp"
#include "query/exec/stage.hpp"
#include "query/partial/peers.hpp"

namespace caliq {

/// The records of one run, with their cells. Text and shapes belong to a catalog.
struct Table {
  Arena arena;
  std::vector<Record> records;
  Record globals;

  void add(const Shape& shape, std::span<const Cell> cells) {
    records.push_back({&shape, arena.copy(cells).data()});
  }

  /// The records of a batch that has all its columns.
  void add(Batch& batch, Catalog& catalog);
};

// With `peers`, all ranks must make the same call. The query then runs over all their tables, and
// its result and its errors are rank 0's alone, with that rank's globals.

/// Applies LET, WHERE and the aggregates. The result shares the globals of `input`.
Table evaluate(const Job& job, const calql::Query& query, const Table& input,
               Peers* peers = nullptr);

/// Runs a whole query. The suffix of `path` chooses the format if the query does not.
void print(const Job& job, const calql::Query& query, const Table& input, Output& output,
           const std::string& path = {}, Peers* peers = nullptr);

}  // namespace caliq
