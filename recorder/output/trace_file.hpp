#pragma once

#include <mutex>
#include <optional>

#include "calql/ast.hpp"
#include "format/compact/compact_writer.hpp"
#include "format/text/text_writer.hpp"
#include "query/partial/peers.hpp"
#include "recorder/core/registry.hpp"
#include "recorder/output/destination.hpp"

namespace caliq::recorder {

/// One file that all threads write their records to, as they go. After a failed write, which is
/// reported, it drops everything.
class TraceFile {
 public:
  /// One thread's side, which does the encoding.
  class Writer {
   public:
    explicit Writer(TraceFile& file) : file_(file) {}

    /// Adds a record, and gives the place for its values, of which none is text.
    [[gnu::always_inline]] Cell* add(const Shape& shape) {
      if (!file_.is_text_ && shape.columns.size() <= narrow) [[likely]]
        return block_.add_row(shape);
      return add_slowly(shape);
    }

    /// All that was added is in the file afterwards.
    void flush();

   private:
    /// A thread's whole log of records with so many columns does not fill a block.
    static constexpr std::size_t narrow = 32;

    [[gnu::noinline]] Cell* add_slowly(const Shape& shape);
    void flush_text();

    TraceFile& file_;
    compact::Block block_;
    compact::BlockEncoder encoder_;
    compact::EncodedBlock encoded_;
    Arena cells_;
    std::vector<Record> records_;
    TextWriter::Printer printer_;
    Buffer text_;
  };

  /// Without a `pattern` the file is temporary, and is there for `query`. Throws an Error.
  TraceFile(const std::optional<std::string>& pattern, bool is_text, std::vector<Global> globals);

  /// Makes it a whole file. Unless `is_last`, later records take the place of that ending.
  void end(bool is_last);

  /// Runs a query over a temporary file; with `peers`, over those of all ranks.
  void query(const calql::Query& query, Output& output, Peers* peers = nullptr);
  void clear();

  [[nodiscard]] bool is_temporary() const { return destination_->pattern().empty(); }

  /// In the child of a fork.
  void restart_in_child();

 private:
  template <class Write>
  void write(const Write& write);
  void write_ending();
  void write_description();
  void reset_encodings();

  const bool is_text_;
  const std::vector<Global> globals_;
  std::mutex mutex_;
  std::unique_ptr<Destination> destination_;
  std::optional<compact::BlockWriter> blocks_;
  TextWriter lines_;
  std::atomic<std::uint64_t> described_version_ = 0;
  std::atomic<bool> has_failed_ = false;
};

}  // namespace caliq::recorder
