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
  bool is_cleared = false;   ///< so the next flush will not repeat it
  Output* output = nullptr;  ///< if set, it takes the place of the reports' own

  /// If set, all ranks are at this flush, and `has_workers` is of any of them.
  Peers* peers = nullptr;
  bool ranks_differ = false;  ///< in the paths that they have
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
  Report(const std::string& channel, const Settings& settings,
         const std::vector<std::string>& counters, bool reads_trace);

  [[nodiscard]] const Needs& needs() const { return needs_; }

  /// Whether it is one report for all ranks. Then they must all `write` it together.
  [[nodiscard]] bool merges() const { return merges_; }

  /// Equal on the ranks that can do so.
  [[nodiscard]] std::uint64_t fingerprint() const;

  void write(const Measurements& measurements);

  /// Where that cannot be: a file of this rank's records, which cali-query can merge.
  void write_unmerged(const Measurements& measurements, const std::string& cause);

  void restart_in_child() { destination_->forget_file(); }

 private:
  enum class Layout : std::uint8_t { plain, loops, spot };

  /// A query over one process's records, and perhaps one over the results of all processes.
  struct Stages {
    std::string local;
    std::string cross;
    bool is_cross_optional = false;  ///< a serial program shows the local result

    void add(const std::string& local_clauses, const std::string& cross_clauses);
  };

  void choose_queries(const Settings& settings, const std::vector<std::string>& counters,
                      bool reads_trace);
  std::string choose_output(const Settings& settings);
  [[nodiscard]] calql::Query formatted(const std::string& text) const;
  [[nodiscard]] Stages stages_for(Stages stages, const Measurements& measurements) const;
  template <class Step>
  void keep_in_step(const Step& step) const;
  [[nodiscard]] Table evaluated(const std::string& query, const Table& input, Peers* peers) const;
  [[nodiscard]] Table reduce(const Stages& stages, const Table& input, Peers* peers) const;
  void print_plain(const Stages& stages, const Table& input, Output& output, Peers* peers) const;
  void print_loops(const Measurements& measurements, Output& output, Peers* peers) const;
  void print_spot(const Measurements& measurements, Output& output, Peers* peers) const;

  Layout layout_ = Layout::plain;
  bool is_recipe_ = false;
  bool merges_;
  bool shows_summary_;
  bool shows_series_;
  bool has_spot_series_ = false;
  std::string enabled_options_;
  Stages main_;
  Stages series_;
  calql::Term format_;
  Needs needs_;
  Job job_;
  std::unique_ptr<Destination> destination_;
  std::string unmerged_path_;
  std::unique_ptr<Destination> unmerged_;
};

/// The formatter that `output.format` means.
std::string format_named(const std::string& name);

}  // namespace caliq::recorder
