#pragma once

#include <boost/json/error.hpp>
#include <boost/json/string_view.hpp>

#include "format/limits.hpp"
#include "format/trace_event/trace.hpp"

namespace caliq::trace_event {

/// Takes the events and the metadata from the calls of Boost.JSON's streaming parser.
///
/// An object at the top or in a list of events is an event, unless it holds "traceEvents". That one
/// rule covers both containers, events without any, and a second header in a file appended to.
/// It throws an Error without a location, after which the parser must not be used again.
class JsonHandler {
 public:
  using Text = boost::json::string_view;
  using Status = boost::system::error_code;

  static constexpr std::size_t max_object_size = -1;
  static constexpr std::size_t max_array_size = -1;
  static constexpr std::size_t max_key_size = -1;
  static constexpr std::size_t max_string_size = -1;

  explicit JsonHandler(Trace& trace) : trace_(trace) {}

  /// Whether the innermost thing that is open is a list of events.
  [[nodiscard]] bool is_in_list() const { return place() == Place::list; }
  [[nodiscard]] std::size_t depth() const { return places_.size() - 1; }
  void restart() { places_.resize(1); }

  /// Whether the input would be cut short if it ended here.
  [[nodiscard]] bool is_in_event() const {
    return place() != Place::top && place() != Place::list && place() != Place::container;
  }

  bool has_events = false;  ///< or at least a list for them
  std::uint64_t objects = 0;
  std::optional<Step> last_step;  ///< if the last object was one
  Fields fields;

  static bool on_document_begin(Status& /*status*/) { return true; }
  static bool on_document_end(Status& /*status*/) { return true; }
  static bool on_comment_part(Text /*text*/, Status& /*status*/) { return true; }
  static bool on_comment(Text /*text*/, Status& /*status*/) { return true; }

  bool on_array_begin(Status& /*status*/);
  bool on_array_end(std::size_t /*size*/, Status& /*status*/);
  bool on_object_begin(Status& /*status*/);
  bool on_object_end(std::size_t size, Status& /*status*/);
  bool on_key(Text text, std::size_t /*size*/, Status& /*status*/);

  bool on_key_part(Text text, std::size_t /*size*/, Status& /*status*/) { return hold(text); }
  bool on_string_part(Text text, std::size_t /*size*/, Status& /*status*/) { return hold(text); }
  bool on_number_part(Text text, Status& /*status*/) { return hold(text); }

  bool on_string(Text text, std::size_t /*size*/, Status& /*status*/) { return take(text, false); }
  bool on_int64(std::int64_t /*value*/, Text text, Status& /*status*/) { return take(text, true); }
  bool on_uint64(std::uint64_t /*value*/, Text text, Status& /*status*/) {
    return take(text, true);
  }
  bool on_double(double /*value*/, Text text, Status& /*status*/) { return take(text, true); }
  bool on_bool(bool value, Status& /*status*/) { return take(value ? "true" : "false", false); }
  static bool on_null(Status& /*status*/) { return true; }

 private:
  enum class Place : std::uint8_t {
    top,
    list,
    event,
    container,  ///< an object that has turned out to hold a list of events
    args,
    async_id,
    metadata,
    metadata_list,
    ignored
  };

  [[nodiscard]] Place place() const { return places_.back(); }
  std::string* member(std::string_view key);
  void open_object();
  void add_metadata(std::string_view text, bool is_number);
  [[nodiscard]] std::string metadata_name() const;
  bool hold(Text text);
  bool take(Text text, bool is_number);

  Trace& trace_;
  std::vector<Place> places_{Place::top};
  std::string held_;  ///< the start of a key or value that came in parts
  std::string key_;
  std::string* target_ = nullptr;      ///< the field that the key names
  std::vector<std::string> prefixes_;  ///< of the names in the open objects of metadata
  bool list_has_items_ = false;
};

}  // namespace caliq::trace_event
