#include "query/output/line_formatter.hpp"

#include <algorithm>
#include <deque>

#include "format/support/hash.hpp"
#include "format/support/intern_table.hpp"
#include "format/support/lists.hpp"

namespace caliq {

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
        open->print(record.cells, nodes_, *recent_texts_, out_);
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
  static constexpr std::size_t most_nodes = 255;

  struct OpenLine {
    std::vector<std::uint64_t> key;
    LineTemplate line;
  };

  /// Lists the shape's nodes, and gives a template with gaps for them; null if that will not do.
  const LineTemplate* open_line_for(const Shape& shape) {
    if (!formatter_.leaves_nodes_to_template()) return nullptr;
    std::size_t count = 0;
    key_.front() = shape.columns_id;
    for (const Node* ref : shape.refs) {
      if (count + ref->depth > most_nodes) return nullptr;
      for (const Node* node = ref; node != nullptr; node = node->parent) {
        nodes_[count] = node;
        key_[++count] = std::uint64_t{node->attribute->node->id} << 32 | node->depth;
      }
    }
    const std::span<const std::uint64_t> key(key_.data(), count + 1);
    const auto matches = [&](const OpenLine* known) { return same_items(known->key, key); };
    if (last_open_ == nullptr || !matches(last_open_)) {
      last_open_ = open_index_.find(hash_words(key), matches);
      if (last_open_ == nullptr) last_open_ = add_open_line(shape, key, {nodes_.data(), count});
    }
    return last_open_ != nullptr ? &last_open_->line : nullptr;
  }

  const OpenLine* add_open_line(const Shape& shape, std::span<const std::uint64_t> key,
                                std::span<const Node* const> nodes) {
    constexpr std::size_t most_lines = 4096;
    // Where references share a node, its place is ambiguous.
    const auto is_repeated = [&](const Node* node) {
      return std::count(nodes.begin(), nodes.end(), node) > 1;
    };
    if (open_lines_.size() == most_lines || std::ranges::any_of(nodes, is_repeated)) return nullptr;
    if (!recent_texts_) recent_texts_ = std::make_unique<LineTemplate::RecentTexts>();
    OpenLine& made =
        open_lines_.emplace_back(OpenLine{{key.begin(), key.end()}, LineTemplate(nodes)});
    formatter_.describe(shape, made.line);
    open_index_.add(hash_words(key), &made);
    return &made;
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
  const OpenLine* last_open_ = nullptr;
  std::unique_ptr<LineTemplate::RecentTexts> recent_texts_;
  std::array<const Node*, most_nodes> nodes_{};
  std::array<std::uint64_t, most_nodes + 1> key_{};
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
