#include "recorder/output/trace_file.hpp"

#include "query/partial/reduction.hpp"
#include "query/query.hpp"
#include "recorder/core/guest.hpp"

namespace caliq::recorder {

TraceFile::TraceFile(const std::optional<std::string>& pattern, bool is_text,
                     std::vector<Global> globals)
    : is_text_(is_text),
      globals_(std::move(globals)),
      destination_(pattern ? std::make_unique<Destination>(*pattern, Destination::Options{{}, true})
                           : std::make_unique<Destination>()) {
  reset_encodings();
  destination_->start_piece();
  is_text_ ? destination_->write("") : write_description();
}

void TraceFile::reset_encodings() {
  blocks_.emplace(*destination_);
  lines_ = {};
  described_version_ = 0;
}

/// A file that is cut short still says what run it is of.
void TraceFile::write_description() {
  described_version_ = registry().globals_version();
  compact::Block block;
  block.describe_run({{}, registry().globals(globals_)});
  compact::EncodedBlock encoded;
  compact::BlockEncoder().encode(block, encoded);
  blocks_->write(encoded);
}

template <class Write>
void TraceFile::write(const Write& write) {
  const std::lock_guard lock(mutex_);
  if (has_failed_) return;
  try {
    destination_->start_piece();
    write();
  } catch (const Error& error) {
    has_failed_ = true;
    say(std::string(error.what()) + "; the trace ends here");
  }
}

Cell* TraceFile::Writer::add_slowly(const Shape& shape) {
  constexpr std::size_t most_lines = 2048;
  if (block_.is_full() || records_.size() == most_lines) flush();
  if (!file_.is_text_) return block_.add_row(shape);
  Cell* cells = cells_.allocate<Cell>(shape.columns.size());
  records_.push_back({&shape, cells});
  return cells;
}

void TraceFile::Writer::flush_text() {
  const Slice slice{records_};
  text_.clear();
  printer_.prepare(slice);
  // The definitions go out at once, since another thread may use them before this one writes.
  if (printer_.has_new_shapes()) {
    file_.write([&] {
      file_.lines_.define(printer_, text_);
      file_.destination_->write(text_.view());
    });
    text_.clear();
  }
  printer_.write(slice, text_);
  file_.write([&] { file_.destination_->write(text_.view()); });
}

void TraceFile::Writer::flush() {
  if (file_.has_failed_) block_.clear();
  if (!records_.empty() && !file_.has_failed_) flush_text();
  records_.clear();
  cells_.reset();
  if (block_.empty()) return;
  const std::uint64_t version = registry().globals_version();
  if (file_.described_version_.exchange(version) != version)
    block_.describe_run({{}, registry().globals(file_.globals_)});
  encoder_.encode(block_, encoded_);
  block_.clear();
  file_.write([&] { file_.blocks_->write(encoded_); });
}

/// By copies of the writers, so that the file can go on as if this had not been written.
void TraceFile::write_ending() {
  const RunEnd end{0, {{}, registry().globals(globals_)}};
  if (is_text_) {
    const Slice slice{{}, {&end, 1}};
    TextWriter::Printer printer;
    Buffer text;
    printer.prepare(slice);
    TextWriter(lines_).define(printer, text);
    printer.write(slice, text);
    return destination_->write(text.view());
  }
  compact::Block block;
  block.end_run(end.run);
  compact::EncodedBlock encoded;
  compact::BlockEncoder().encode(block, encoded);
  compact::BlockWriter(*blocks_).write(encoded, true);
}

void TraceFile::end(bool is_last) {
  write([&] {
    if (!is_last && !destination_->can_take_back()) return;
    destination_->start_provisional();
    write_ending();
  });
}

void TraceFile::query(const calql::Query& query, Output& output, Peers* peers) {
  const std::lock_guard lock(mutex_);
  const auto whole_file = [&] {
    destination_->start_piece();
    destination_->start_provisional();
    if (!has_failed_) write_ending();
    return std::vector{destination_->as_input()};
  };
  const ReadOptions options{.warn = say_once};
  if (peers == nullptr) return run_query(query, whole_file(), output, {.read = options});
  Catalog catalog;
  Job job = options.job(catalog);
  job.memory_budget = std::size_t{64} << 20;
  const Plan plan = bind(query, catalog, {});
  const auto records = [&](const Job& own, Stage& first) {
    return read_inputs(own, whole_file(), plan.request, first, options);
  };
  reduce(job, {query, plan}, records, *make_presentation(job, *plan.presentation, output), *peers);
}

void TraceFile::clear() {
  if (!is_temporary()) return;
  write([&] {
    destination_->restart();
    reset_encodings();
  });
}

void TraceFile::restart_in_child() {
  destination_->forget_file();
  reset_encodings();
}

}  // namespace caliq::recorder
