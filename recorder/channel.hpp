#pragma once

#include "recorder/collect/loop_series.hpp"
#include "recorder/collect/profile.hpp"
#include "recorder/collect/trace.hpp"
#include "recorder/output/report.hpp"

namespace caliq::recorder {

/// One measurement with its outputs, as settings describe it. Calls must not overlap, and throw an
/// Error.
class Channel {
 public:
  enum class Ending : std::uint8_t { deleted, exit, signal };

  /// Checks the settings and opens the outputs. It starts inactive.
  Channel(std::uint64_t id, const std::string& name, Settings settings);

  /// Again, if MPI is loaded later.
  void measure_mpi_calls() const;

  void set_active(bool is_active);
  [[nodiscard]] bool is_active() const { return is_active_; }

  /// All ranks must call it, if the channel has a report for all of them: those of the MPI_Comm
  /// that `communicator` points to, or else the world's. Reports go to `output`, if that is given.
  void flush(bool clears, const void* communicator = nullptr, Output* output = nullptr);

  /// As much of that as a rank can do alone.
  void flush_trace();

  void clear();

  /// Whether the ranks will write a report together at MPI_Finalize.
  [[nodiscard]] bool awaits_finalize() const;

  /// Writes that report. The open regions end for it, and go on for any trace.
  void merge_at_finalize();

  /// Runs a query over what it holds.
  void query(const std::string& text, bool clears, Output& output);

  /// The profile so far.
  const Rows& rows();

  /// Closes what is open and stops for good; says how much that was. Then `finish` must follow.
  std::size_t stop();

  /// Writes what is owed.
  void finish(Ending ending);

  void restart_in_child();

 private:
  enum class AtExit : std::uint8_t { nothing, flush_unless_flushed, flush };

  void make_outputs(const std::string& channel, const Settings& settings,
                    const std::vector<std::string>& services,
                    const std::vector<std::string>& counters);
  Measurements gather(bool clears, const std::string& names,
                      const std::function<Peers*()>& meet = {});
  [[nodiscard]] bool merges() const;
  [[nodiscard]] Peers* meet_all_ranks() const;
  void write_reports(const Measurements& measurements, const char* obstacle);
  [[nodiscard]] bool has_late_regions(const Measurements& measurements) const;

  std::vector<Global> globals_;
  Filter filter_;
  AtExit at_exit_ = AtExit::flush;
  bool is_active_ = false;
  bool has_flushed_ = false;
  bool is_inherited_ = false;
  bool was_merged_ = false;
  const Node* merged_inside_ = nullptr;  ///< the path of the MPI_Finalize that did that

  std::unique_ptr<TraceFile> trace_file_;
  std::vector<Report> reports_;
  std::string needed_names_;
  std::unique_ptr<Profile> profile_;
  std::unique_ptr<Trace> trace_;
  std::unique_ptr<LoopSeries> loops_;
  std::vector<Collector*> collectors_;
};

}  // namespace caliq::recorder
