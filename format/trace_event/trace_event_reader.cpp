#include "format/trace_event/trace_event_reader.hpp"

#include "format/component.hpp"
#include "format/io/file.hpp"
#include "format/support/fill_in.hpp"
#include "format/support/text.hpp"
#include "format/trace_event/json_input.hpp"
#include "format/trace_event/nesting.hpp"
#include "format/trace_event/nesting_order.hpp"

namespace caliq::trace_event {
namespace {

class TraceEventReader final : public Reader {
 public:
  TraceEventReader(std::string name, std::shared_ptr<Bytes> bytes, const ReadRequest& request,
                   const TraceEventSizes& sizes)
      : name_(std::move(name)),
        bytes_(std::move(bytes)),
        request_(request),
        sizes_(sizes),
        trace_(sizes.events_in_memory) {}

  std::unique_ptr<Chunk> next() override {
    if (!unclaimed_) {
      read_json(name_, *bytes_, sizes_.buffer_bytes, trace_);
      trace_.finish();
      unclaimed_ = trace_.events.size();
    } else if (*unclaimed_ == 0) {
      return nullptr;
    }
    const std::size_t count = std::min<std::uint64_t>(*unclaimed_, sizes_.events_in_chunk);
    *unclaimed_ -= count;
    return std::make_unique<EventChunk>(*this, count, *unclaimed_ == 0);
  }

  [[nodiscard]] std::uint64_t progress() const override { return 0; }

 private:
  class EventChunk final : public Chunk {
   public:
    EventChunk(TraceEventReader& reader, std::size_t count, bool is_last)
        : reader_(reader), count_(count), is_last_(is_last) {}

    void scan(Batch& /*batch*/, const Chunk* /*previous*/) override {}
    void decode(Batch& batch, Demand& /*demand*/) override { rows_.add_to(batch); }
    [[nodiscard]] std::size_t weight() const override { return count_ * 128; }

    void bind(Batch& batch, Catalog::Editor& editor) override {
      try {
        rows_ = reader_.make_records(batch, editor, count_, is_last_);
      } catch (const Shortage&) {
        throw;
      } catch (const Error& error) {
        throw error.at(reader_.name_);
      }
    }

   private:
    TraceEventReader& reader_;
    std::size_t count_;
    bool is_last_;
    ImportedRows rows_;
  };

  /// Times that are dates count from the first event. Others stay, as far as they are not negative.
  void start(Catalog::Editor& editor) {
    constexpr std::int64_t year_2001 = 1'000'000'000'000'000'000;
    const bool has_dates = trace_.events.size() > 0 && trace_.first_time >= year_2001;
    if (has_dates) add_start_time(trace_.metadata, trace_.first_time);
    if (const std::string host = parse_perfflow_name(name_).host; !host.empty())
      trace_.metadata.push_back({"hostname", host, false});
    nesting_ = std::make_unique<Nesting>(
        editor, request_, trace_, has_dates || trace_.first_time < 0 ? trace_.first_time : 0);
    order_ = std::make_unique<NestingOrder>(trace_.events, trace_.has_children_first());
    run_ = std::make_unique<ImportedRun>(editor, request_, name_, std::move(trace_.metadata));
  }

  ImportedRows make_records(Batch& batch, Catalog::Editor& editor, std::size_t count,
                            bool is_last) {
    if (!run_) start(editor);
    Nesting::Sink sink{editor, batch.arena};
    sink.records.reserve(count + 64);
    for (std::size_t i = 0; i < count; ++i) nesting_->add(order_->next(), sink);
    if (is_last) {
      nesting_->finish(sink);
      if (nesting_->overlaps() > 0) {
        trace_.warnings.push_back(fill_in(
            "events of one thread overlap without nesting; {} shortened", nesting_->overlaps()));
      }
      for (const std::string& warning : trace_.warnings)
        batch.warnings.push_back(name_ + ": " + warning);
    }
    return run_->claim(batch, std::move(sink.records), is_last);
  }

  const std::string name_;
  const std::shared_ptr<Bytes> bytes_;
  const ReadRequest& request_;
  const TraceEventSizes sizes_;
  Trace trace_;
  std::optional<std::uint64_t> unclaimed_;  ///< the events that no chunk has yet, once all are read
  std::unique_ptr<NestingOrder> order_;
  std::unique_ptr<Nesting> nesting_;
  std::unique_ptr<ImportedRun> run_;
};

}  // namespace
}  // namespace caliq::trace_event

namespace caliq {

bool holds_trace_events(const std::string& path) {
  const Input input = describe_input(path);
  if (input.is_stream) return false;
  const std::unique_ptr<Bytes> bytes = open_bytes(input);
  std::string text(16 << 10, '\0');
  const auto mentions = [&](std::string_view key) { return text.contains(key); };
  constexpr std::string_view list_key = "\"traceEvents\"";
  // An object may have long metadata before its events.
  constexpr std::size_t most_searched = 16 << 20;
  for (std::size_t offset = 0; offset < most_searched; offset += text.size() - list_key.size()) {
    const std::size_t wanted = text.size();
    text.resize(bytes->read(offset, text));
    const bool starts_with_events =
        offset == 0 && mentions("\"ph\"") && (mentions("\"pid\"") || mentions("\"ts\""));
    if (starts_with_events || mentions(list_key)) return true;
    if (text.size() < wanted) break;
    bytes->release(offset);
  }
  return false;
}

bool looks_like_json(std::string_view start) {
  start = trimmed(without_byte_order_mark(start));
  return start.starts_with('[') || start.starts_with('{');
}

std::unique_ptr<Reader> open_trace_event_reader(std::string name, std::shared_ptr<Bytes> bytes,
                                                const ReadRequest& request,
                                                const TraceEventSizes& sizes) {
  return std::make_unique<trace_event::TraceEventReader>(std::move(name), std::move(bytes), request,
                                                         sizes);
}

}  // namespace caliq
