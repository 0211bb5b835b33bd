#include "format/text/text_reader.hpp"

#include <algorithm>
#include <atomic>
#include <caliq/error.hpp>

#include "format/compact/framing.hpp"
#include "format/limits.hpp"
#include "format/support/byte_mask.hpp"
#include "format/support/fill_in.hpp"
#include "format/text/row_groups.hpp"
#include "format/text/run_tracker.hpp"
#include "format/text/values.hpp"

namespace caliq::text {
namespace {

/// What the chunks of one input share. Only `bind` changes it.
struct TextSource : Source {
  explicit TextSource(Source source) : Source(std::move(source)) {}

  [[nodiscard]] std::string location(std::uint64_t line) const {
    return fill_in("{}:{}", label(), line);
  }

  Dictionary dictionary{*this};
  RunTracker runs{*this, dictionary};
  std::atomic<bool> has_handed_over = false;
  std::uint64_t lines = 0;
  bool has_content = false;
  bool was_cut = false;
};

/// What a file that is not .cali seems to be, from its first line that is not blank.
std::string foreign_file_cause(std::string_view line) {
  if (line.starts_with("\xff\xfe") || line.starts_with("\xfe\xff")) {
    return "this is UTF-16 text, but a .cali file is UTF-8; convert it with iconv";
  }
  return fill_in("this is not a .cali file: it starts with {}", excerpt(line));
}

class TextChunk final : public Chunk {
 public:
  TextChunk(TextSource& source, std::uint64_t offset, std::size_t size)
      : source_(source), offset_(offset), size_(size) {}

  void skim(Batch& batch) override {
    load(batch);
    const std::string_view text(window_.begin, window_.end);
    for (std::size_t at = 0; (at = text.find(compact::magic, at)) != std::string_view::npos; ++at) {
      if (at == 0 || text[at - 1] == '\n') return scan(batch, nullptr);
    }
    scan_ = skim_lines(window_, batch.arena);
    find_compact_file();
  }

  void scan(Batch& batch, const Chunk* previous) override {
    load(batch);
    const auto* model = dynamic_cast<const TextChunk*>(previous);
    scan_ = scan_lines(window_, batch.arena, model != nullptr ? model->scan_ : Scan());
    find_compact_file();
  }

  void bind(Batch& batch, Catalog::Editor& editor) override {
    if (source_.has_handed_over) {
      compact_offset_.reset();
      return;
    }
    Dictionary& dictionary = source_.dictionary;
    dictionary.start_chunk(is_crowded(scan_.prefixes.size(), scan_.row_count));
    dictionary.collect_definitions(source_.request.definitions ? &batch.definitions : nullptr);

    const std::size_t first_run = batch.ended_runs();
    first_row_ = batch.row_count;
    lines_before_ = source_.lines;
    batch.row_count += scan_.row_count;
    RowGroups& groups = groups_.emplace(window_, scan_, dictionary, batch.arena);

    for (Event& event : scan_.events) {
      if (event.rows_before > groups.bound_rows())
        groups.bind(editor, event.rows_before, next_line());
      const SiftedNode guess = event.twin != nullptr ? event.twin->defined : SiftedNode();
      if (guess.whole != nullptr && dictionary.define_as(event.node, guess)) {
        event.defined = guess;
      } else {
        apply(batch, editor, event);
      }
      event_lines_ += event.line_count;
    }
    groups.bind(editor, scan_.row_count, next_line());
    source_.lines += scan_.line_count;
    source_.has_content |= scan_.row_count > 0;
    if (scan_.fault) fail(*scan_.fault, nth_line(scan_.line_count));
    if (window_.has_overlong_line) {
      fail(fill_in("the line is longer than the limit of {} MiB", limits::line_bytes >> 20),
           window_.end);
    }
    if (window_.has_unterminated_line) apply_unterminated_line(batch, editor);

    if (compact_offset_) {
      source_.has_handed_over = true;
      rest_.emplace(source_.from(*compact_offset_));
    }
    if (is_last_ || compact_offset_) {
      finish(batch, editor);
    } else {
      if (dictionary.run_has_records())
        source_.runs.continue_run(batch, editor, offset_ + size_, groups, run_start_);
      source_.bytes->release(offset_ + size_ - 1);
    }
    inherited_ = common_inheritance(std::span(batch.runs).subspan(first_run));
  }

  void decode(Batch& batch, Demand& demand) override {
    if (!groups_) return;
    std::vector<RowGroups::Part> parts;
    try {
      parts = groups_->parts(source_.catalog, demand, first_row_, inherited_);
    } catch (const Error& error) {
      throw error.at(source_.label());
    }
    ValueDecoder decoder(window_, scan_.rows, first_row_, batch, source_.catalog);
    try {
      decoder.add(parts, demand);
    } catch (const Error& error) {
      const auto lines = std::count(window_.begin, decoder.current_line(), '\n');
      throw error.at(source_.location(lines_before_ + static_cast<std::uint64_t>(lines) + 1));
    }
  }

  [[nodiscard]] std::size_t weight() const override {
    return static_cast<std::size_t>(window_.end - window_.begin);
  }

  [[nodiscard]] bool may_hand_over() const override { return compact_offset_.has_value(); }

  [[nodiscard]] const Source* rest() const override { return rest_ ? &*rest_ : nullptr; }

 private:
  /// It shows as a line that cannot be read.
  void find_compact_file() {
    if (!scan_.fault && !window_.has_unterminated_line && !window_.has_overlong_line) return;
    const char* line = scan_.fault ? nth_line(scan_.line_count) : window_.end;
    if (!std::string_view(line, compact::magic.size()).starts_with(compact::magic)) return;
    compact_offset_ = window_.offset_of(line);
    scan_.fault.reset();
    window_.has_unterminated_line = window_.has_overlong_line = false;
  }

  void load(Batch& batch) {
    window_ = Window::load(*source_.bytes, offset_, size_, batch.arena);
    is_last_ = source_.bytes->available(offset_ + size_, 1) == 0;
  }

  [[nodiscard]] std::uint32_t bound_rows() const { return groups_ ? groups_->bound_rows() : 0; }

  /// The number of the first line that is not yet bound.
  [[nodiscard]] std::uint64_t next_line() const {
    return lines_before_ + bound_rows() + event_lines_ + 1;
  }

  void set_place(const char* line) {
    source_.dictionary.set_place({window_.offset_of(line), next_line()});
  }

  void apply(Batch& batch, Catalog::Editor& editor, Event& event) {
    set_place(event.line.data());
    if (event.kind == Line::Kind::node) {
      const Dictionary::Effect effect =
          source_.dictionary.define(editor, event.node, &event.defined);
      if (effect.changes_ids) groups_->regroup();
      if (effect.ends_run) end_run(batch, editor, {});
    } else if (event.kind == Line::Kind::globals) {
      Line line;
      line.parse(event.line.data());
      end_run(batch, editor, source_.dictionary.end_run(editor, line));
    }
    source_.has_content |= event.kind != Line::Kind::blank;
  }

  void apply_unterminated_line(Batch& batch, Catalog::Editor& editor) {
    const std::string_view text(window_.end, find_first<'\n'>(window_.end));
    if (source_.lines == 0 && text.contains("\r__rec=")) {
      fail("its lines end with CR alone; convert it with tr '\\r' '\\n'", window_.end);
    }
    Line line;
    try {
      line.parse(window_.end);
    } catch (const Error& error) {
      const bool is_foreign =
          !source_.has_content && !std::string_view("__rec=").starts_with(text.substr(0, 6));
      if (is_foreign) fail(error.what(), window_.end);
      return warn_of_cut(batch);
    }
    set_place(window_.end);
    if (!source_.dictionary.seems_whole(editor, line)) return warn_of_cut(batch);
    Event event{line.kind, bound_rows(), {window_.end, line.end + 1}, line.node};
    apply(batch, editor, event);
  }

  void warn_of_cut(Batch& batch) {
    source_.was_cut = true;
    batch.warnings.push_back(fill_in("{}: the file is cut short; its last line is left out",
                                     source_.location(source_.lines + 1)));
  }

  void end_run(Batch& batch, Catalog::Editor& editor, Record globals) {
    source_.runs.end_run(batch, editor, globals, first_row_ + bound_rows(), next_line());
    run_start_ = bound_rows();
  }

  void finish(Batch& batch, Catalog::Editor& editor) {
    source_.dictionary.set_place({offset_ + size_, source_.lines});
    source_.dictionary.finish(editor);
    if (source_.dictionary.run_has_records() ||
        (source_.has_content && !source_.runs.has_ended_any())) {
      end_run(batch, editor, {});
    }
    if (source_.was_cut || compact_offset_) return;
    if (source_.bytes->was_cut()) {
      batch.warnings.push_back(source_.label() + ": the compressed file is cut short");
    } else if (!source_.has_content) {
      batch.warnings.push_back(source_.label() + ": the file is empty");
    }
  }

  [[nodiscard]] const char* nth_line(std::size_t count) const {
    const char* line = window_.begin;
    for (; count > 0; --count) line = std::find(line, window_.end, '\n') + 1;
    return line;
  }

  /// At the line after those that were counted.
  [[noreturn]] void fail(const std::string& cause, const char* line) const {
    const std::string_view start(line,
                                 static_cast<std::size_t>(std::find(line, line + 64, '\n') - line));
    const bool is_foreign = !source_.has_content && !start.starts_with("__rec=");
    throw Error(source_.location(source_.lines + 1),
                is_foreign ? foreign_file_cause(start) : cause);
  }

  TextSource& source_;
  const std::uint64_t offset_;
  const std::size_t size_;
  Window window_;
  bool is_last_ = false;
  Scan scan_;

  std::optional<std::uint64_t> compact_offset_;  ///< where a compact file follows the text

  std::optional<Source> rest_;

  std::uint32_t first_row_ = 0;
  std::uint64_t lines_before_ = 0;
  std::uint32_t run_start_ = 0;  ///< the first row of the run that is going
  std::uint32_t event_lines_ = 0;
  std::optional<RowGroups> groups_;  ///< from `bind` on, unless the input was handed over before
  std::optional<const Node*> inherited_;  ///< if all rows inherit the same
};

class TextReader final : public Reader {
 public:
  TextReader(Source source, std::size_t chunk_bytes)
      : source_(std::move(source)), chunk_bytes_(chunk_bytes) {}

  std::unique_ptr<Chunk> next() override {
    if (source_.has_handed_over || (offset_ > 0 && source_.bytes->available(offset_, 1) == 0))
      return nullptr;
    return std::make_unique<TextChunk>(source_, std::exchange(offset_, offset_ + chunk_bytes_),
                                       chunk_bytes_);
  }

  [[nodiscard]] std::uint64_t progress() const override {
    return source_.bytes->stored_offset(offset_);
  }

  [[nodiscard]] bool is_divisible() const override { return !source_.bytes->is_stream(); }

 private:
  TextSource source_;
  std::size_t chunk_bytes_;
  std::uint64_t offset_ = 0;
};

}  // namespace
}  // namespace caliq::text

namespace caliq {

std::unique_ptr<Reader> open_text_reader(Source source, std::size_t chunk_bytes) {
  // A brief job goes on touching memory for the first time, and small chunks touch less of it.
  if (source.is_brief && !source.bytes->is_stream()) chunk_bytes /= 4;
  return std::make_unique<text::TextReader>(std::move(source), chunk_bytes);
}

}  // namespace caliq
