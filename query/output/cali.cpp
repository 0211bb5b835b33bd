#include "format/text/text_writer.hpp"
#include "query/output/display.hpp"
#include "query/output/formats.hpp"

namespace caliq {
namespace {

class CaliFormatter final : public Formatter {
 public:
  explicit CaliFormatter(const FormatContext& context) : output_(context.output) {}

  std::unique_ptr<Printer> printer() override { return std::make_unique<CaliPrinter>(*this); }

  void finish(Record /*globals*/) override {}

 private:
  class CaliPrinter final : public Printer {
   public:
    explicit CaliPrinter(CaliFormatter& formatter) : formatter_(formatter) {}

    void print(const Slice& slice, Turn& turn) override {
      if (slice.records.empty() && slice.run_ends.empty()) return;
      out_.clear();
      lines_.prepare(slice);
      turn.in_order(Gate::define, [&] { formatter_.writer_.define_in_place(lines_); });
      lines_.write(slice, out_);
      turn.in_order(Gate::commit, [&] { formatter_.write(out_.view()); });
    }

    [[nodiscard]] bool takes_transient_shapes() const override { return true; }

   private:
    CaliFormatter& formatter_;
    TextWriter::Printer lines_;
    Buffer out_;
  };

  void write(std::string_view text) {
    output_.is_terminal() ? output_.write(printable_lines(text)) : output_.write(text);
  }

  Output& output_;
  TextWriter writer_;
};

}  // namespace

const Format cali_format{
    "cali",
    {},
    ".cali",
    "text .cali, which Caliper, Hatchet and Thicket read",
    [](const FormatArguments&) { return FormatNeeds{.globals = true, .whole_records = true}; },
    make_formatter<CaliFormatter>};

}  // namespace caliq
