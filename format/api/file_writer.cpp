#include <caliq/format.hpp>
#include <cstdio>
#include <exception>
#include <future>

#include "format/api/record_maker.hpp"
#include "format/compact/compact_writer.hpp"
#include "format/text/text_writer.hpp"

namespace caliq {

/// Records that wait to be encoded.
struct Portion {
  std::vector<Record> records;
  std::vector<RunEnd> run_ends;
  Arena cells;

  [[nodiscard]] bool has_reached(std::size_t lines) const {
    constexpr std::size_t bytes_a_line = 64;
    return records.size() + run_ends.size() >= lines || cells.used_bytes() >= lines * bytes_a_line;
  }

  void clear() {
    records.clear();
    run_ends.clear();
    cells.reset();
  }
};

/// Encodes portions and writes them. Calls must not overlap.
class PortionWriter {
 public:
  PortionWriter(const std::string& path, Encoding encoding)
      : output_(path), encoding_(encoding), blocks_(output_) {}

  void write(const Portion& portion) {
    const Slice slice{portion.records, portion.run_ends};
    if (encoding_ == Encoding::compact)
      return compact::fill(block_, slice, [&] { write_block(false); });
    if (slice.records.empty() && slice.run_ends.empty()) return;
    lines_.prepare(slice);
    text_writer_.define_in_place(lines_);
    text_.clear();
    lines_.write(slice, text_);
    output_.write(text_.view());
  }

  void close() {
    if (encoding_ == Encoding::compact) write_block(true);
    output_.commit();
  }

 private:
  void write_block(bool is_last) {
    encoder_.encode(block_, encoded_);
    blocks_.write(encoded_, is_last);
    block_.clear();
  }

  FileOutput output_;
  Encoding encoding_;

  TextWriter text_writer_;
  TextWriter::Printer lines_;
  Buffer text_;

  compact::Block block_;
  compact::BlockEncoder encoder_;
  compact::EncodedBlock encoded_;
  compact::BlockWriter blocks_;
};

class FileWriter::State {
 public:
  State(const std::string& path, Encoding encoding)
      : portion_lines_(encoding == Encoding::text ? 32 << 10 : 128 << 10),
        maker_(catalog_, encoding == Encoding::text),
        writer_(path, encoding) {}

  void write(std::span<const Entry> entries) {
    filling_.records.push_back(
        unless_refused([&] { return maker_.record(entries, filling_.cells); }));
    has_open_run_ = true;
    if (filling_.has_reached(portion_lines_)) hand_over();
  }

  void end_run(std::span<const Entry> globals, std::string_view file) {
    RunEnd end{filling_.records.size(), {}};
    if (!globals.empty()) {
      const Record record = unless_refused([&] { return maker_.globals(globals, filling_.cells); });
      end.run.globals = catalog_.edit().keep(record);
    }
    if (!file.empty()) end.run.file = catalog_.edit().name(file);
    filling_.run_ends.push_back(end);
    has_open_run_ = false;
    if (filling_.has_reached(portion_lines_)) hand_over();
  }

  /// Not after an exception, which may have left the records incomplete.
  ~State() {
    if (is_done_ || has_refused_ || std::uncaught_exceptions() > exceptions_before_) return;
    try {
      close();
    } catch (const std::exception& error) {
      std::fprintf(stderr, "caliq: %s\n", error.what());
    }
  }

  void close() {
    if (has_open_run_) end_run({}, {});
    finish_encoding();
    writer_.write(filling_);
    writer_.close();
  }

 private:
  template <class Make>
  Record unless_refused(const Make& make) try {
    return make();
  } catch (...) {
    has_refused_ = true;
    throw;
  }

  /// Leaves `is_done_` set.
  void finish_encoding() {
    if (std::exchange(is_done_, true))
      throw Error("the file is lost, since a write to it has failed");
    if (last_encoding_.valid()) last_encoding_.get();
  }

  void hand_over() {
    finish_encoding();
    std::swap(filling_, handed_over_);
    filling_.clear();
    // Deferred where there is no thread to be had, as on a login node.
    last_encoding_ = std::async(std::launch::async | std::launch::deferred,
                                [this] { writer_.write(handed_over_); });
    is_done_ = false;
  }

  /// Enough to be worth a thread; or a compact block, so that each takes as long to encode.
  const std::size_t portion_lines_;
  Catalog catalog_;
  RecordMaker maker_;
  Portion filling_;
  bool has_open_run_ = false;
  bool has_refused_ = false;  ///< a record
  bool is_done_ = false;      ///< closed, or with a gap
  const int exceptions_before_ = std::uncaught_exceptions();

  // The other thread's, which has its own cache lines.
  alignas(128) PortionWriter writer_;
  Portion handed_over_;
  std::future<void> last_encoding_;  ///< last, since its destructor waits
};

FileWriter::FileWriter(const std::string& path, Encoding encoding)
    : state_(std::make_unique<State>(path, encoding)) {}
FileWriter::FileWriter(FileWriter&&) noexcept = default;
FileWriter& FileWriter::operator=(FileWriter&&) noexcept = default;
FileWriter::~FileWriter() = default;

FileWriter::State& FileWriter::open_state() {
  if (!state_) throw Error("the writer is closed");
  return *state_;
}

void FileWriter::write(std::span<const Entry> record) {
  open_state().write(record);
}

void FileWriter::end_run(std::span<const Entry> globals, std::string_view file) {
  open_state().end_run(globals, file);
}

void FileWriter::close() {
  open_state().close();
  state_.reset();
}

}  // namespace caliq
