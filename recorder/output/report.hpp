#pragma once

#include "query/in_memory.hpp"
#include "recorder/config/settings.hpp"
#include "recorder/output/trace_file.hpp"

namespace caliq::recorder {

/// What a channel has measured, at one flush.
struct Measurements {
  Table profile;
  Table loops;
  TraceFile* trace = nullptr;  ///< if set, it is what the query reads
  bool has_workers = false;
  bool is_cleared = false;  ///< so the next flush will not repeat it
};

/// What a query takes from its records.
struct Needs {
  std::string names;  ///< with commas between
  bool all_context = false;
};

Needs needs_of(const calql::Query& query);

/// Parses CalQL, and makes a table the format if it has none.
calql::Query parse_report_query(const std::string& text);

/// Runs a channel's queries and writes their result. Methods throw an Error.
class Report {
 public:
  /// Checks the queries and the output. `counters` are the names of their attributes.
  Report(const Settings& settings, const std::vector<std::string>& counters, bool reads_trace);

  [[nodiscard]] const Needs& needs() const { return needs_; }

  void write(const Measurements& measurements);

  void restart_in_child() { destination_->forget_file(); }

 private:
  enum class Layout : std::uint8_t { plain, loops, spot };

  /// A query over one process's records, and perhaps one over the results of all processes.
  struct Stages {
    std::string local;
    std::string cross;

    void add(const std::string& local_clauses, const std::string& cross_clauses);
  };

  void choose_queries(const Settings& settings, const std::vector<std::string>& counters,
                      bool reads_trace);
  std::string choose_output(const Settings& settings);
  [[nodiscard]] calql::Query formatted(const std::string& text) const;
  [[nodiscard]] Table reduce(const Stages& stages, const Table& input) const;
  void print_plain(const Stages& stages, const Table& input, Output& output) const;
  void print_loops(const Table& loops, Output& output) const;
  void print_spot(const Stages& stages, const Measurements& measurements, Output& output) const;

  Layout layout_ = Layout::plain;
  bool is_recipe_ = false;
  bool shows_summary_;
  bool shows_series_;
  std::string enabled_options_;
  Stages main_;
  Stages series_;
  calql::Term format_;
  Needs needs_;
  Job job_;
  std::unique_ptr<Destination> destination_;
};

/// `name` in the directory that a setting gives, if any.
std::string in_directory(const std::string& directory, const std::string& name);

/// The formatter that `output.format` means.
std::string format_named(const std::string& name);

}  // namespace caliq::recorder
