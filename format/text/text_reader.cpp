#include "format/text/text_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <caliq/error.hpp>

#include "format/compact/compact_reader.hpp"
#include "format/compact/framing.hpp"
#include "format/limits.hpp"
#include "format/support/byte_mask.hpp"
#include "format/text/dictionary.hpp"
#include "format/text/values.hpp"

namespace caliq::text {
namespace {

/// What the chunks of one input share. Only `bind` changes it.
struct TextSource : Source {
  explicit TextSource(Source source) : Source(std::move(source)) {}

  [[nodiscard]] std::string location(std::uint64_t line) const {
    return fmt::format("{}:{}", label(), line);
  }

  Dictionary dictionary{*this};
  std::atomic<bool> has_handed_over = false;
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
    arena_ = &batch.arena;
    if (source_.has_handed_over) {
      scan_ = {};
      compact_offset_.reset();
      return;
    }
    Dictionary& dictionary = source_.dictionary;
    dictionary.start_chunk(is_crowded(scan_.prefixes.size(), scan_.row_count));
    dictionary.collect_definitions(source_.request.definitions ? &batch.definitions : nullptr);
    if (!source_.file) source_.file = editor.name(source_.name);
    const std::size_t first_run = batch.ended_runs();
    first_row_ = batch.row_count;
    lines_before_ = source_.lines;
    batch.row_count += scan_.row_count;
    groups_.reserve(scan_.prefixes.size());

    for (Event& event : scan_.events) {
      if (event.rows_before > bound_rows_) bind_rows(editor, event.rows_before);
      const SiftedNode guess = event.twin != nullptr ? event.twin->defined : SiftedNode();
      if (guess.whole != nullptr && dictionary.define_as(event.node, guess)) {
        event.defined = guess;
      } else {
        apply(batch, editor, event);
      }
      event_lines_ += event.line_count;
    }
    bind_rows(editor, scan_.row_count);
    source_.lines += scan_.line_count;
    source_.has_content |= scan_.row_count > 0;
    if (scan_.fault) fail(*scan_.fault, nth_line(scan_.line_count));
    if (window_.has_overlong_line) {
      fail(fmt::format("the line is longer than the limit of {} MiB", limits::line_bytes >> 20),
           window_.end);
    }
    if (window_.has_unterminated_line) apply_unterminated_line(batch, editor);

    if (compact_offset_) source_.has_handed_over = true;
    if (is_last_ || compact_offset_) {
      finish(batch, editor);
    } else {
      continue_run(batch, editor);
      source_.bytes->release(offset_ + size_ - 1);
    }
    inherited_ = common_inheritance(std::span(batch.runs).subspan(first_run));
  }

  void decode(Batch& batch, Demand& demand) override {
    std::vector<Part> parts;
    const std::uint32_t* const part_of = merge_groups(demand, parts);
    auto* sorted = batch.arena.allocate<std::uint32_t>(scan_.rows.size());
    auto* ends = batch.arena.allocate<std::uint32_t*>(parts.size());
    for (std::size_t part = 0; part < parts.size(); ++part) {
      ends[part] = std::exchange(sorted, sorted + parts[part].size);
    }
    std::uint32_t number = first_row_;
    for (const Row& row : scan_.rows) *ends[part_of[row.prefix]]++ = number++;

    ValueDecoder decoder(window_, scan_.rows, first_row_, batch, source_.catalog);
    try {
      for (std::size_t index = 0; index < parts.size(); ++index) {
        const Part& part = parts[index];
        if (part.size == 0 || !part.is_wanted) continue;
        const std::uint32_t* rows = ends[index] - part.size;
        decoder.add({.shape = part.shape, .size = part.size, .first_row = rows[0], .rows = rows},
                    demand.slots(*part.shape), part.has_escapes);
      }
    } catch (const Error& error) {
      const auto lines = std::count(window_.begin, decoder.current_line(), '\n');
      throw error.at(source_.location(lines_before_ + static_cast<std::uint64_t>(lines) + 1));
    }
  }

  [[nodiscard]] std::size_t weight() const override {
    return static_cast<std::size_t>(window_.end - window_.begin);
  }

  [[nodiscard]] bool may_hand_over() const override { return compact_offset_.has_value(); }

  std::unique_ptr<Reader> successor() override {
    return compact_offset_ ? open_compact_reader(source_.from(*compact_offset_)) : nullptr;
  }

 private:
  /// The rows with one prefix, for as long as its ids keep their meaning.
  struct Group {
    SiftedShape sifted;
    std::uint32_t size;
    bool has_escapes;
  };

  /// The groups with one shape.
  struct Part {
    const Shape* shape;
    bool is_wanted;
    bool has_escapes = false;
    std::uint32_t size = 0;
  };

  /// Gives each group's part.
  const std::uint32_t* merge_groups(Demand& demand, std::vector<Part>& parts) try {
    const auto part_for = [&](const Shape& shape, bool is_wanted) {
      std::uint32_t& index = demand.note_on(shape);
      if (index >= parts.size() || parts[index].shape != &shape) {
        index = static_cast<std::uint32_t>(parts.size());
        parts.push_back({&shape, is_wanted || demand.may_match(shape, {}, *inherited_)});
      }
      return index;
    };
    parts.reserve(std::min<std::size_t>(groups_.size(), 256));
    auto* part_of = groups_.empty() ? nullptr : arena_->allocate<std::uint32_t>(groups_.size());
    for (std::size_t index = 0; index < groups_.size(); ++index) {
      const SiftedShape& sifted = groups_[index].sifted;
      part_of[index] = sifted.is_prunable ? part_for(*sifted.shape, !inherited_) : 0;
    }
    ShapeCompleter complete(
        source_.catalog, *arena_,
        demand.takes_transient_shapes && is_crowded(groups_.size(), scan_.row_count));
    for (std::size_t index = 0; index < groups_.size(); ++index) {
      const Group& group = groups_[index];
      std::uint32_t& part = part_of[index];
      if (!group.sifted.whole_refs.empty() && (!group.sifted.is_prunable || parts[part].is_wanted))
        part = part_for(complete(group.sifted), true);
      parts[part].size += group.size;
      parts[part].has_escapes |= group.has_escapes;
    }
    return part_of;
  } catch (const Error& error) {
    throw error.at(source_.label());
  }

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

  void set_place(const char* line, std::uint32_t rows_before) {
    source_.dictionary.set_place(
        {window_.offset_of(line), lines_before_ + rows_before + event_lines_ + 1});
  }

  Group resolve(Catalog::Editor& editor, const Prefix& prefix, std::uint32_t size) {
    const bool has_same_columns = last_prefix_ != nullptr &&
                                  last_prefix_->attributes.data() == prefix.attributes.data() &&
                                  last_prefix_->attributes.size() == prefix.attributes.size();
    const Shape* model = has_same_columns ? groups_.back().sifted.shape : nullptr;
    last_prefix_ = &prefix;
    return {source_.dictionary.shape(editor, prefix.refs, prefix.attributes, model, *arena_), size,
            prefix.has_escapes};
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
    const auto refs = source_.dictionary.whole_shape(editor, line.refs, {}).refs;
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
      if (is_foreign) fail(error.what(), window_.end);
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
    run_start_ = bound_rows_;
    source_.has_ended_run = true;
  }

  [[nodiscard]] bool is_on_last_rows(Name name) const {
    constexpr std::size_t sample = 4096;
    const std::size_t count = scan_.rows.empty() ? 0 : scan_.rows.size() - run_start_;
    const std::span<const Row> rows = scan_.rows.last(std::min(count, sample));
    return std::any_of(rows.begin(), rows.end(), [&](const Row& row) {
      return is_plainly_in(*groups_[row.prefix].sifted.shape, name);
    });
  }

  void continue_run(Batch& batch, Catalog::Editor& editor) {
    Dictionary& dictionary = source_.dictionary;
    if (!dictionary.run_has_records()) return;
    if (!source_.inherited) {
      dictionary.inheritance().doubt([&](Name name) {
        return (!source_.has_ended_run || is_on_last_rows(name)) &&
               !is_spelled_near_end(*source_.bytes, offset_ + size_, name.text());
      });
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

  Arena* arena_ = nullptr;
  std::uint32_t first_row_ = 0;
  std::uint64_t lines_before_ = 0;
  std::uint32_t bound_rows_ = 0;
  std::uint32_t run_start_ = 0;  ///< the first row of the run that is going
  std::uint32_t event_lines_ = 0;
  std::vector<Group> groups_;             ///< after `bind`, a row's `prefix` is an index into these
  std::optional<const Node*> inherited_;  ///< if all rows inherit the same
  const Prefix* last_prefix_ = nullptr;   ///< that of the last group, unless ids have changed since
  bool regrouping_ = false;
  std::vector<std::uint32_t> current_group_;  ///< by prefix; stale below `first_current_group_`
  std::uint32_t first_current_group_ = 0;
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
  return std::make_unique<text::TextReader>(std::move(source), chunk_bytes);
}

}  // namespace caliq
