#include <caliq/error.hpp>
#include <deque>

#include "format/compact/compact_writer.hpp"
#include "query/output/formats.hpp"

namespace caliq {
namespace {

using compact::Block;

/// Records go into one block in order. Whichever thread fills it takes it away to encode it, and
/// the others go on with the next.
class CompactFormatter final : public Formatter {
 public:
  explicit CompactFormatter(const FormatContext& context) : writer_(context.output) {
    if (context.output.is_terminal())
      throw Error("the compact format is binary; write it to a file with -o");
  }

  std::unique_ptr<Printer> printer() override { return std::make_unique<CompactPrinter>(*this); }

  void finish(Record /*globals*/) override {
    compact::EncodedBlock last;
    compact::BlockEncoder().encode(filling_, last);
    writer_.write(last, true);
  }

 private:
  class CompactPrinter final : public Printer {
   public:
    explicit CompactPrinter(CompactFormatter& formatter) : formatter_(formatter) {}

    void print(const Slice& slice, Turn& turn) override {
      std::size_t count = 0;
      turn.in_order(Gate::define, [&] {
        compact::fill(formatter_.filling_, slice, [&] {
          if (count == taken_.size()) taken_.emplace_back();
          std::swap(taken_[count++].block, formatter_.filling_);
        });
      });
      if (count == 0) return;
      for (std::size_t i = 0; i < count; ++i) {
        encoder_.encode(taken_[i].block, taken_[i].encoded);
        taken_[i].block.clear();
      }
      turn.in_order(Gate::commit, [&] {
        for (std::size_t i = 0; i < count; ++i) formatter_.writer_.write(taken_[i].encoded);
      });
    }

   private:
    struct Taken {
      Block block;
      compact::EncodedBlock encoded;
    };

    CompactFormatter& formatter_;
    compact::BlockEncoder encoder_;
    std::deque<Taken> taken_;
  };

  Block filling_;
  compact::BlockWriter writer_;
};

}  // namespace

const Format compact_format{
    "compact",
    {},
    "",
    "caliq's own .cali encoding: lossless, far smaller than text and faster to query",
    [](const FormatArguments&) { return FormatNeeds{.globals = true, .whole_records = true}; },
    make_formatter<CompactFormatter>};

}  // namespace caliq
