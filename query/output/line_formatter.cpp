#include "query/output/line_formatter.hpp"

#include <algorithm>
#include <deque>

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
      line_for(*record.shape).print(record.cells, out_);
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

 private:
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
