#include "format/trace_event/json_handler.hpp"

#include <caliq/error.hpp>

#include "format/support/fill_in.hpp"

namespace caliq::trace_event {
namespace {

constexpr std::string_view not_a_trace = "this is JSON, but not trace events: ";

}  // namespace

bool JsonHandler::on_array_begin(Status& /*status*/) {
  const bool is_entry = place() == Place::event || place() == Place::container;
  if (is_entry && key_ == "traceEvents") {
    places_.back() = Place::container;
    places_.push_back(Place::list);
    has_events = true;
  } else if (place() == Place::top || place() == Place::list) {
    places_.push_back(Place::list);
    has_events = true;
  } else {
    places_.push_back(place() == Place::metadata ? Place::metadata_list : Place::ignored);
    if (place() == Place::metadata_list) list_has_items_ = false;
  }
  return true;
}

bool JsonHandler::on_array_end(std::size_t /*size*/, Status& /*status*/) {
  places_.pop_back();
  return true;
}

bool JsonHandler::on_object_begin(Status& /*status*/) {
  ++objects;
  last_step.reset();
  if (place() == Place::top || place() == Place::list) {
    places_.push_back(Place::event);
    for (std::string* text : {&fields.phase, &fields.name, &fields.category, &fields.pid,
                              &fields.tid, &fields.ts, &fields.dur, &fields.id}) {
      text->clear();
    }
    fields.args.clear();
    fields.has_global_id = false;
  } else {
    open_object();
  }
  return true;
}

void JsonHandler::open_object() {
  const bool is_entry = place() == Place::event || place() == Place::container;
  Place inner = Place::ignored;
  if (place() == Place::metadata) {
    inner = Place::metadata;
    prefixes_.push_back(metadata_name() + '.');
  } else if (is_entry && (key_ == "otherData" || key_ == "metadata")) {
    inner = Place::metadata;
    prefixes_.emplace_back();
  } else if (place() == Place::event) {
    inner = key_ == "args" ? Place::args : key_ == "id2" ? Place::async_id : Place::ignored;
  }
  places_.push_back(inner);
}

bool JsonHandler::on_object_end(std::size_t size, Status& /*status*/) {
  const Place closed = place();
  places_.pop_back();
  if (closed == Place::metadata) prefixes_.pop_back();
  // People close an unfinished list with an empty object.
  if (closed != Place::event || (size == 0 && is_in_list())) return true;
  if (fields.phase.empty())
    throw Error(std::string(not_a_trace) + R"(this object has neither "ph" nor "traceEvents")");
  has_events = true;
  last_step = trace_.add(fields);
  return true;
}

std::string* JsonHandler::member(std::string_view key) {
  if (key == "ph") return &fields.phase;
  if (key == "ts") return &fields.ts;
  if (key == "dur") return &fields.dur;
  if (key == "pid") return &fields.pid;
  if (key == "tid") return &fields.tid;
  if (key == "cat") return &fields.category;
  if (key == "name") return &fields.name;
  return key == "id" ? &fields.id : nullptr;
}

bool JsonHandler::on_key(Text text, std::size_t /*size*/, Status& /*status*/) {
  const std::string_view key = held_.empty() ? std::string_view(text) : held_.append(text);
  target_ = place() == Place::event ? member(key) : nullptr;
  target_ != nullptr ? key_.clear() : void(key_.assign(key));
  held_.clear();
  return true;
}

bool JsonHandler::hold(Text text) {
  held_.append(text);
  if (held_.size() > limits::line_bytes)
    throw Error(fill_in("a string or number is longer than {} MiB", limits::line_bytes >> 20));
  return true;
}

bool JsonHandler::take(Text text, bool is_number) {
  const std::string_view value = held_.empty() ? std::string_view(text) : held_.append(text);
  switch (place()) {
    case Place::event:
      if (target_ != nullptr) target_->assign(value);
      break;
    case Place::args:
      if (fields.args.size() == limits::entries_per_record)
        throw Error(fill_in("the event has more than {} args", limits::entries_per_record));
      fields.args.push_back({key_, std::string(value), is_number});
      break;
    case Place::async_id:
      fields.id.assign(value);
      fields.has_global_id = key_ == "global";
      break;
    case Place::metadata:
    case Place::metadata_list: add_metadata(value, is_number); break;
    case Place::top:
    case Place::list: throw Error(std::string(not_a_trace) + "this value is no object");
    default: break;
  }
  held_.clear();
  return true;
}

/// Nested objects give names with dots, and a list its items between commas.
void JsonHandler::add_metadata(std::string_view text, bool is_number) {
  std::vector<Metadatum>& metadata = trace_.metadata;
  if (place() == Place::metadata_list && std::exchange(list_has_items_, true)) {
    metadata.back().text.append(",").append(text);
    metadata.back().may_be_number = false;
  } else {
    trace_.add_metadatum({metadata_name(), std::string(text), is_number});
  }
}

std::string JsonHandler::metadata_name() const {
  if (prefixes_.back().size() + key_.size() > limits::metadata_name_bytes)
    throw Error(
        fill_in("a name in the metadata is longer than {} bytes", limits::metadata_name_bytes));
  return prefixes_.back() + key_;
}

}  // namespace caliq::trace_event
