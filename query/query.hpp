#pragma once

// The engine's front door.

#include <vector>

#include "calql/ast.hpp"
#include "format/io/output.hpp"
#include "query/exec/scan.hpp"

namespace caliq {

/// How to read inputs, for any job.
struct ReadOptions {
  unsigned threads = 1;
  bool skips_bad_files = false;
  bool salvages = false;
  Warn warn = [](const std::string&) {};
  ScanObserver observer = {};
  std::size_t memory_budget = ~std::size_t{0};  ///< see Job
  bool is_share = false;                        ///< other processes have inputs too

  [[nodiscard]] Job job(Catalog& catalog) const { return {catalog, threads, warn, memory_budget}; }
};

/// What the records of a query are.
enum class Subject : std::uint8_t {
  records,
  globals,     ///< one for each run
  attributes,  ///< one for each definition of an attribute
};

struct QueryOptions {
  ReadOptions read = {};
  Subject subject = Subject::records;
  std::string output_path = {};  ///< its suffix chooses the format if the query does not
  std::function<void()> after_reading = [] {};  ///< what follows is the sorting and the printing
};

/// Parses CalQL. Throws an Error that points at the mistake.
calql::Query parse_query(std::string text);

/// Runs a query over the inputs and prints its result. Throws an Error.
void run_query(const calql::Query& query, std::vector<Input> inputs, Output& output,
               const QueryOptions& options = {});

/// Reads the inputs into a stage as the options say, but does not finish it.
InputExtent read_inputs(const Job& job, std::vector<Input> inputs, ReadRequest request,
                        Stage& stage, const ReadOptions& options);

}  // namespace caliq
