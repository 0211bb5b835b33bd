#include "query/output/line_formatter.hpp"

#include <algorithm>
#include <deque>

#include "format/support/hash.hpp"
#include "format/support/intern_table.hpp"

namespace caliq {
namespace {

void write_text(std::string_view text, const CellStyle& style, Buffer& out) {
  Arena arena(text.size() + 16);
  style.write(out, {Type::string, store_text(arena, text)}, style);
}

}  // namespace

void LineTemplate::add_field(const Field& field, const CellStyle& style) {
  if (field.is_immediate()) return add_cell(field, style);
  if (nodes_.empty()) {
    Buffer text;
    write_text(field.text(), style, text);
    return add_text(text.view());
  }
  Gap& gap = cells_.emplace_back(Gap{text_.size(), Lookup::no_slot, Type::none, style});
  for (const Node* level : field.levels) {
    const auto place = std::find(nodes_.begin(), nodes_.end(), level) - nodes_.begin();
    gap.levels.push_back(static_cast<std::uint8_t>(place));
  }
}

void LineTemplate::print(const Cell* cells, std::span<const Node* const> nodes, Buffer& out) const {
  std::size_t done = 0;
  for (const Gap& gap : cells_) {
    out.append({text_.data() + done, gap.offset - done});
    done = gap.offset;
    if (gap.slot != Lookup::no_slot) {
      gap.style.write(out, {gap.type, cells[gap.slot]}, gap.style);
    } else if (const Value value = nodes[gap.levels.front()]->value;
               value && gap.levels.size() == 1) {
      gap.style.write(out, value, gap.style);
    } else {
      const std::size_t start = out.size();
      for (const std::uint8_t place : gap.levels) {
        const Value level = nodes[place]->value;
        is_text(level.type) ? out.append(level.text()) : out.append(to_string(level));
        out.append('/');
      }
      const std::string_view joined = out.view().substr(start, out.size() - start - 1);
      out.truncate(start);
      write_text(joined, gap.style, out);
    }
  }
  out.append({text_.data() + done, text_.size() - done});
}

class LineFormatter::LinePrinter final : public Printer {
 public:
  explicit LinePrinter(LineFormatter& formatter)
      : formatter_(formatter),
        most_buffered_(std::clamp<std::size_t>(256 / formatter.context_.job.threads, 2, 30) << 20) {
  }

  void print(const Slice& slice, Turn& turn) override {
    out_.clear();
    const std::uint32_t trimmed = formatter_.trimmed_records_;
    for (std::size_t i = 0; i < slice.records.size(); ++i) {
      const Record record = slice.records[i];
      const std::size_t before = out_.size();
      const Shape& shape = *record.shape;
      if (const LineTemplate* open = shape.id == transient_id ? open_line_for(shape) : nullptr) {
        open->print(record.cells, nodes_, out_);
      } else {
        line_for(shape).print(record.cells, out_);
      }
      if (trimmed > 0 && slice.positions[i] < trimmed && out_.size() > before) {
        formatter_.trim(slice.positions[i], out_);
      }
      if (out_.size() > most_buffered_) {
        turn.early_in_order(Gate::commit, [&] { formatter_.write(out_.view()); });
        out_.clear();
      }
    }
    if (!out_.empty()) turn.in_order(Gate::commit, [&] { formatter_.write(out_.view()); });
  }

  [[nodiscard]] bool takes_transient_shapes() const override { return true; }

 private:
  struct OpenLine {
    std::vector<std::uint64_t> key;
    LineTemplate line;
  };

  /// Lists the shape's nodes, and gives a template with gaps for them; null if that will not do.
  const LineTemplate* open_line_for(const Shape& shape) {
    constexpr std::size_t most_nodes = 255;
    constexpr std::size_t most_lines = 4096;
    if (!formatter_.leaves_nodes_to_template()) return nullptr;
    nodes_.clear();
    key_.assign(1, shape.columns_id);
    for (const Node* ref : shape.refs) {
      if (nodes_.size() + ref->depth > most_nodes) return nullptr;
      for (const Node* node = ref; node != nullptr; node = node->parent) {
        nodes_.push_back(node);
        key_.push_back(std::uint64_t{node->attribute->node->id} << 32 | node->depth);
      }
    }
    const std::uint64_t hash = hash_words<std::uint64_t>(key_);
    const auto matches = [&](const OpenLine* known) { return known->key == key_; };
    if (const OpenLine* known = open_index_.find(hash, matches)) return &known->line;
    // Where references share a node, its place is ambiguous.
    const auto is_repeated = [&](const Node* node) {
      return std::count(nodes_.begin(), nodes_.end(), node) > 1;
    };
    if (open_lines_.size() == most_lines || std::any_of(nodes_.begin(), nodes_.end(), is_repeated))
      return nullptr;
    OpenLine& made = open_lines_.emplace_back(OpenLine{key_, LineTemplate(nodes_)});
    formatter_.describe(shape, made.line);
    return &open_index_.intern(hash, matches, [&] { return &made; })->line;
  }

  const LineTemplate& line_for(const Shape& shape) {
    if (const LineTemplate* known = by_shape_[shape.id]) return *known;
    // Where nearly every record has a shape of its own, keeping them all would hold the output.
    constexpr std::size_t most_weight = std::size_t{16} << 20;
    if (weight_ > most_weight) {
      for (const auto& [id, line] : lines_) by_shape_[id] = nullptr;
      lines_.clear();
      weight_ = 0;
    }
    LineTemplate& line = lines_.emplace_back(shape.id, LineTemplate()).second;
    formatter_.describe(shape, line);
    weight_ += line.weight() + sizeof line;
    return *(by_shape_[shape.id] = &line);
  }

  LineFormatter& formatter_;
  /// Lines may be thousands of times longer than what they were read from.
  std::size_t most_buffered_;
  IdTable<const LineTemplate*> by_shape_;
  std::deque<std::pair<std::uint32_t, LineTemplate>> lines_;
  std::size_t weight_ = 0;
  std::deque<OpenLine> open_lines_;
  InternTable<const OpenLine*> open_index_;
  std::vector<const Node*> nodes_;
  std::vector<std::uint64_t> key_;
  Buffer out_;
};

std::unique_ptr<Formatter::Printer> LineFormatter::printer() {
  return std::make_unique<LinePrinter>(*this);
}

void LineFormatter::write(std::string_view text) {
  if (!std::exchange(has_started_, true)) {
    context_.output.write(header());
    text.remove_prefix(std::min(separator_size(), text.size()));
  }
  context_.output.write(text);
}

void LineFormatter::finish(Record globals) {
  write({});
  context_.output.write(footer(globals));
}

}  // namespace caliq
