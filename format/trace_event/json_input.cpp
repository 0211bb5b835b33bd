#include "format/trace_event/json_input.hpp"

#include <boost/json/basic_parser_impl.hpp>

#include "format/io/file.hpp"
#include "format/support/fill_in.hpp"
#include "format/support/text.hpp"
#include "format/trace_event/json_handler.hpp"
#include "format/trace_event/known_lines.hpp"

namespace caliq::trace_event {
namespace {

constexpr std::string_view blanks = " \t\r\n";

boost::json::parse_options lenient_options() {
  boost::json::parse_options options;
  options.max_depth = limits::json_depth;
  options.allow_trailing_commas = true;
  options.allow_invalid_utf8 = true;
  return options;
}

/// Gives the parser a line at a time, so that it knows the line of a fault and can skip known ones.
class LineFeeder {
 public:
  explicit LineFeeder(Trace& trace) : trace_(trace), parser_(lenient_options(), trace) {}

  void feed(std::string_view text) {
    while (!text.empty()) {
      if (awaits_event_) known_.replay(text, line, trace_);
      const std::size_t end = text.find('\n');
      const std::string_view piece = text.substr(0, end == std::string_view::npos ? end : end + 1);
      if (!piece.empty()) feed_line(piece);
      text.remove_prefix(piece.size());
      line += static_cast<int>(piece.ends_with('\n'));
    }
  }

  [[nodiscard]] const JsonHandler& handler() const { return parser_.handler(); }

  std::uint64_t line = 1;

 private:
  void feed_line(std::string_view text) {
    const std::uint64_t objects_before = handler().objects;
    const std::size_t depth_before = handler().depth();
    parse(text);
    const bool follows_event = awaits_event_;
    awaits_event_ = handler().is_in_list() && last_byte_ == ',';
    const bool is_one_event = handler().objects == objects_before + 1 &&
                              handler().depth() == depth_before && text.ends_with('\n');
    if (const std::optional<Step>& step = handler().last_step;
        step && follows_event && awaits_event_ && is_one_event) {
      known_.learn(text, *step, handler().fields);
    }
  }

  void parse(std::string_view text) {
    while (!text.empty()) {
      if (parser_.done()) {  // another value may follow, as in files that were joined
        text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t\r\n,")));
        if (text.empty()) return;
        parser_.reset();
      }
      JsonHandler::Status status;
      const std::string_view taken =
          text.substr(0, parser_.write_some(true, text.data(), text.size(), status));
      text.remove_prefix(taken.size());
      if (const std::size_t last = taken.find_last_not_of(blanks); last != std::string_view::npos)
        last_byte_ = taken[last];
      if (!status) continue;
      if (status == boost::json::error::too_deep)
        throw Error(fill_in("the JSON is nested more than {} deep", limits::json_depth));
      const bool lacks_comma = handler().is_in_list() && handler().depth() == 1 &&
                               last_byte_ == '}' && text.starts_with('{');
      if (!lacks_comma) {
        throw Error(fill_in("invalid JSON ({}) before \"{}\"", status.message(),
                            text.substr(0, std::min<std::size_t>(text.find_first_of("\r\n"), 20))));
      }
      // Some tracers write "[" and then an event a line, with nothing between them.
      parser_.reset();
      parser_.handler().restart();
      parser_.write_some(true, "[", 1, status);
    }
  }

  Trace& trace_;
  boost::json::basic_parser<JsonHandler> parser_;
  KnownLines known_;
  char last_byte_ = 0;         ///< that the parser took, blanks aside
  bool awaits_event_ = false;  ///< the parser stands after a comma in a list of events
};

}  // namespace

void read_json(const std::string& name, Bytes& bytes, std::size_t buffer_bytes, Trace& trace) {
  LineFeeder feeder(trace);
  Arena arena;
  const std::size_t capacity = bytes.available(0, buffer_bytes);
  const std::span room(room_to_read(arena, 0, capacity + KnownLines::padding), capacity);
  std::fill_n(room.data(), capacity + KnownLines::padding, '\0');
  for (std::uint64_t offset = 0; const std::size_t size = bytes.read(offset, room);) {
    std::string_view text(room.data(), size);
    if (offset == 0 && text.starts_with(byte_order_mark))
      text.remove_prefix(byte_order_mark.size());
    try {
      feeder.feed(text);
    } catch (const Shortage&) {
      throw;
    } catch (const Error& error) {
      throw error.at(fill_in("{}:{}", name, feeder.line));
    }
    bytes.release(offset += size);
  }
  if (!feeder.handler().has_events)
    throw Error(name, "this is JSON, but it ends before any \"traceEvents\"");
  if (feeder.handler().is_in_event()) {
    trace.warnings.push_back(
        fill_in("the file is cut short in line {}; what was open there is left out", feeder.line));
  } else if (bytes.was_cut()) {
    trace.warnings.emplace_back("the compressed file is cut short");
  }
}

}  // namespace caliq::trace_event
