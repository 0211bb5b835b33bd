#include "format/text/text_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <caliq/error.hpp>

#include "format/compact/framing.hpp"
#include "format/limits.hpp"
#include "format/support/byte_mask.hpp"
#include "format/text/dictionary.hpp"
#include "format/text/values.hpp"

namespace caliq::text {
namespace {

/// What the chunks of one input share. Only `bind` changes it.
struct Source {
  Source(std::string input_name, std::unique_ptr<Bytes> input_bytes, Catalog& job_catalog,
         const ReadRequest& job_request)
      : name(std::move(input_name)),
        bytes(std::move(input_bytes)),
        catalog(job_catalog),
        request(job_request),
        dictionary(name, *bytes, catalog, request) {}

  [[nodiscard]] std::string location(std::uint64_t line) const {
    return fmt::format("{}:{}", name, line);
  }

  const std::string name;
  const std::unique_ptr<Bytes> bytes;
  Catalog& catalog;
  const ReadRequest& request;
  Dictionary dictionary;
  Name file;
  std::uint64_t lines = 0;
  bool has_content = false;
  bool has_ended_run = false;
  bool was_cut = false;
  std::optional<const Node*> inherited;  ///< by the records of the current run, once it is known
};

/// What a file that is not .cali seems to be, from its first line that is not blank.
std::string foreign_file_cause(std::string_view line) {
  if (line.starts_with("\xff\xfe") || line.starts_with("\xfe\xff")) {
    return "this is UTF-16 text, but a .cali file is UTF-8; convert it with iconv";
  }
  return fmt::format("this is not a .cali file: it starts with {}", excerpt(line));
}

class TextChunk final : public Chunk {
 public:
  TextChunk(Source& source, std::uint64_t offset, std::size_t size)
      : source_(source), offset_(offset), size_(size) {}

  void skim(Batch& batch) override {
    load(batch);
    scan_ = skim_lines(window_, batch.arena);
  }

  void scan(Batch& batch, const Chunk* previous) override {
    load(batch);
    const auto* model = dynamic_cast<const TextChunk*>(previous);
    scan_ = scan_lines(window_, batch.arena, model != nullptr ? model->scan_ : Scan());
  }

  void bind(Batch& batch, Catalog::Editor& editor) override {
    Dictionary& dictionary = source_.dictionary;
    dictionary.collect_definitions(source_.request.definitions ? &batch.definitions : nullptr);
    if (!source_.file) source_.file = editor.name(source_.name);
    const std::size_t first_run = batch.ended_runs();
    first_row_ = batch.row_count;
    lines_before_ = source_.lines;
    batch.row_count += scan_.row_count;
    groups_.reserve(scan_.prefixes.size());

    for (Event& event : scan_.events) {
      if (event.rows_before > bound_rows_) bind_rows(editor, event.rows_before);
      const Node* guess = event.twin != nullptr ? event.twin->defined : nullptr;
      if (guess != nullptr && dictionary.define_as(event.node, *guess)) {
        event.defined = guess;
      } else {
        apply(batch, editor, event);
      }
      ++applied_events_;
    }
    bind_rows(editor, scan_.row_count);
    source_.lines += scan_.row_count + scan_.events.size();
    source_.has_content |= scan_.row_count > 0;
    if (scan_.fault) fail(*scan_.fault, nth_line(scan_.row_count + scan_.events.size()));
    if (window_.has_overlong_line) {
      fail(fmt::format("the line is longer than the limit of {} MiB", limits::line_bytes >> 20),
           window_.end);
    }
    if (window_.has_unterminated_line) apply_unterminated_line(batch, editor);

    if (is_last_) {
      finish(batch, editor);
    } else {
      continue_run(batch, editor);
      source_.bytes->release(offset_ + size_ - 1);
    }
    inherited_ = common_inheritance(std::span(batch.runs).subspan(first_run));
  }

  void decode(Batch& batch, Demand& demand) override {
    auto* sorted = batch.arena.allocate<std::uint32_t>(scan_.rows.size());
    auto* ends = batch.arena.allocate<std::uint32_t*>(groups_.size());
    for (std::size_t group = 0; group < groups_.size(); ++group) {
      ends[group] = std::exchange(sorted, sorted + groups_[group].size);
    }
    std::uint32_t number = first_row_;
    for (const Row& row : scan_.rows) *ends[row.prefix]++ = number++;

    ValueDecoder decoder(window_, scan_.rows, first_row_, batch, source_.catalog);
    try {
      for (std::size_t index = 0; index < groups_.size(); ++index) {
        const Group& group = groups_[index];
        if (group.size == 0 || (inherited_ && !demand.may_match(*group.shape, {}, *inherited_)))
          continue;
        const std::uint32_t* rows = ends[index] - group.size;
        decoder.add({.shape = group.shape, .size = group.size, .first_row = rows[0], .rows = rows},
                    demand.slots(*group.shape), group.has_escapes);
      }
    } catch (const Error& error) {
      const auto lines = std::count(window_.begin, decoder.current_line(), '\n');
      throw error.at(source_.location(lines_before_ + static_cast<std::uint64_t>(lines) + 1));
    }
  }

  [[nodiscard]] std::size_t weight() const override {
    return static_cast<std::size_t>(window_.end - window_.begin);
  }

 private:
  /// The rows with one prefix, for as long as its ids keep their meaning.
  struct Group {
    const Shape* shape;
    std::uint32_t size;
    bool has_escapes;
  };

  void load(Batch& batch) {
    window_ = Window::load(*source_.bytes, offset_, size_, batch.arena);
    is_last_ = source_.bytes->available(offset_ + size_, 1) == 0;
  }

  void set_place(const char* line, std::uint32_t rows_before) {
    source_.dictionary.set_place(
        {window_.offset_of(line), lines_before_ + rows_before + applied_events_ + 1});
  }

  Group resolve(Catalog::Editor& editor, const Prefix& prefix, std::uint32_t size) {
    const bool has_same_columns = last_prefix_ != nullptr &&
                                  last_prefix_->attributes.data() == prefix.attributes.data() &&
                                  last_prefix_->attributes.size() == prefix.attributes.size();
    const Shape& shape = source_.dictionary.shape(
        editor, prefix.refs, prefix.attributes, has_same_columns ? groups_.back().shape : nullptr);
    last_prefix_ = &prefix;
    return {&shape, size, prefix.has_escapes};
  }

  /// Gives a shape to the rows before `end`.
  void bind_rows(Catalog::Editor& editor, std::uint32_t end) {
    if (end > bound_rows_) source_.dictionary.note_records();
    if (regrouping_) {
      for (; bound_rows_ < end; ++bound_rows_) regroup_row(editor);
      return;
    }
    for (; groups_.size() < scan_.prefixes.size();) {
      const Prefix& prefix = *scan_.prefixes[groups_.size()];
      if (prefix.first_row >= end) break;
      set_place(prefix.first_line, prefix.first_row);
      groups_.push_back(resolve(editor, prefix, prefix.row_count));
    }
    bound_rows_ = end;
  }

  /// Once ids have changed, the same text may be another shape: rows are then bound one by one.
  void start_regrouping() {
    last_prefix_ = nullptr;
    if (bound_rows_ == 0 || scan_.rows.empty()) return;
    if (!regrouping_) {
      for (const Row& row : scan_.rows.subspan(bound_rows_)) {
        if (row.prefix < groups_.size()) --groups_[row.prefix].size;
      }
      current_group_.resize(scan_.prefixes.size());
    }
    regrouping_ = true;
    first_current_group_ = static_cast<std::uint32_t>(groups_.size());
  }

  void regroup_row(Catalog::Editor& editor) {
    Row& row = scan_.rows[bound_rows_];
    std::uint32_t& group = current_group_[row.prefix];
    if (group < first_current_group_) {
      const std::string_view before(window_.begin, row.data_begin);
      set_place(window_.begin + (before.rfind('\n') + 1), bound_rows_);
      group = static_cast<std::uint32_t>(groups_.size());
      groups_.push_back(resolve(editor, *scan_.prefixes[row.prefix], 0));
    }
    row.prefix = group;
    ++groups_[group].size;
  }

  void apply(Batch& batch, Catalog::Editor& editor, Event& event) {
    set_place(event.line.data(), event.rows_before);
    if (event.kind == Line::Kind::node) {
      const Dictionary::Effect effect = source_.dictionary.define(editor, event.node);
      event.defined = effect.node;
      if (effect.changes_ids) start_regrouping();
      if (effect.ends_run) end_run(batch, editor, {});
    } else if (event.kind == Line::Kind::globals) {
      Line line;
      line.parse(event.line.data());
      end_run(batch, editor, source_.dictionary.end_run(editor, line));
    }
    source_.has_content |= event.kind != Line::Kind::blank;
  }

  /// A record that was cut may look whole, with fewer digits, so it is never used. An id that lost
  /// digits names another node, which is seldom a global.
  bool seems_whole(Catalog::Editor& editor, const Line& line) {
    if (line.kind != Line::Kind::globals) return line.kind != Line::Kind::record;
    set_place(window_.end, bound_rows_);
    const auto refs = source_.dictionary.shape(editor, line.refs, {}).refs;
    return refs.empty() || refs.back()->attribute->is(property::global);
  }

  void apply_unterminated_line(Batch& batch, Catalog::Editor& editor) {
    const std::string_view text(window_.end, find_first<'\n'>(window_.end));
    if (source_.lines == 0 && text.find("\r__rec=") != std::string_view::npos) {
      fail("its lines end with CR alone; convert it with tr '\\r' '\\n'", window_.end);
    }
    try {
      Line line;
      line.parse(window_.end);
      if (seems_whole(editor, line)) {
        Event event{line.kind, bound_rows_, {window_.end, line.end + 1}, line.node};
        apply(batch, editor, event);
        source_.dictionary.finish(editor);
        return;
      }
    } catch (const Error& error) {
      const bool is_foreign =
          !source_.has_content && !std::string_view("__rec=").starts_with(text.substr(0, 6));
      if (is_foreign || *window_.end == compact::magic.front()) fail(error.what(), window_.end);
      source_.dictionary.drop_line(source_.lines + 1);
    }
    source_.was_cut = true;
    batch.warnings.push_back(fmt::format("{}: the file is cut short; its last line is left out",
                                         source_.location(source_.lines + 1)));
  }

  void end_run(Batch& batch, Catalog::Editor& editor, Record globals) {
    const Run run{source_.file, globals};
    const Node* inherited = source_.inherited ? *source_.inherited
                                              : source_.dictionary.inheritance().chain(editor, run);
    batch.add_span({run, first_row_ + bound_rows_, true, inherited});
    source_.inherited.reset();
    source_.has_ended_run = true;
  }

  void continue_run(Batch& batch, Catalog::Editor& editor) {
    const Dictionary& dictionary = source_.dictionary;
    if (!dictionary.run_has_records()) return;
    if (!source_.inherited) {
      source_.inherited = dictionary.inherited_ahead(editor, source_.file, offset_ + size_);
    }
    batch.add_span({{source_.file, {}}, batch.row_count, false, *source_.inherited});
  }

  void finish(Batch& batch, Catalog::Editor& editor) {
    source_.dictionary.set_place({offset_ + size_, source_.lines});
    source_.dictionary.finish(editor);
    if (source_.dictionary.run_has_records() || (source_.has_content && !source_.has_ended_run)) {
      end_run(batch, editor, {});
    }
    if (source_.was_cut) return;
    if (source_.bytes->was_cut()) {
      batch.warnings.push_back(source_.name + ": the compressed file is cut short");
    } else if (!source_.has_content) {
      batch.warnings.push_back(source_.name + ": the file is empty");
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
    if (start.starts_with(compact::magic)) {
      throw Error(source_.location(source_.lines + 1),
                  "compact data follows text; name the two files separately");
    }
    const bool is_foreign = !source_.has_content && !start.starts_with("__rec=");
    throw Error(source_.location(source_.lines + 1),
                is_foreign ? foreign_file_cause(start) : cause);
  }

  Source& source_;
  const std::uint64_t offset_;
  const std::size_t size_;
  Window window_;
  bool is_last_ = false;
  Scan scan_;

  std::uint32_t first_row_ = 0;
  std::uint64_t lines_before_ = 0;
  std::uint32_t bound_rows_ = 0;
  std::uint32_t applied_events_ = 0;
  std::vector<Group> groups_;             ///< after `bind`, a row's `prefix` is an index into these
  std::optional<const Node*> inherited_;  ///< if all rows inherit the same
  const Prefix* last_prefix_ = nullptr;   ///< that of the last group, unless ids have changed since
  bool regrouping_ = false;
  std::vector<std::uint32_t> current_group_;  ///< by prefix; stale below `first_current_group_`
  std::uint32_t first_current_group_ = 0;
};

class TextReader final : public Reader {
 public:
  TextReader(std::string name, std::unique_ptr<Bytes> bytes, Catalog& catalog,
             const ReadRequest& request, std::size_t chunk_bytes)
      : source_(std::move(name), std::move(bytes), catalog, request), chunk_bytes_(chunk_bytes) {}

  std::unique_ptr<Chunk> next() override {
    if (offset_ > 0 && source_.bytes->available(offset_, 1) == 0) return nullptr;
    return std::make_unique<TextChunk>(source_, std::exchange(offset_, offset_ + chunk_bytes_),
                                       chunk_bytes_);
  }

  [[nodiscard]] std::uint64_t progress() const override {
    return source_.bytes->stored_offset(offset_);
  }

  [[nodiscard]] bool is_divisible() const override { return !source_.bytes->is_stream(); }

 private:
  Source source_;
  std::size_t chunk_bytes_;
  std::uint64_t offset_ = 0;
};

}  // namespace
}  // namespace caliq::text

namespace caliq {

std::unique_ptr<Reader> open_text_reader(std::string name, std::unique_ptr<Bytes> bytes,
                                         Catalog& catalog, const ReadRequest& request,
                                         std::size_t chunk_bytes) {
  return std::make_unique<text::TextReader>(std::move(name), std::move(bytes), catalog, request,
                                            chunk_bytes);
}

}  // namespace caliq
