#include "format/trace_event/json_handler.hpp"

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
    prefixes_.push_back(prefixes_.back() + key_.substr(0, limits::metadata_name_bytes) + '.');
  } else if (is_entry && (key_ == "otherData" || key_ == "metadata")) {
    inner = Place::metadata;
    prefixes_.emplace_back();
  } else if (place() == Place::event) {
    inner = key_ == "args" ? Place::args : key_ == "id2" ? Place::async_id : Place::ignored;
  }
  places_.push_back(inner);
}

bool JsonHandler::on_object_end(std::size_t size, Status& status) {
  const Place closed = place();
  places_.pop_back();
  if (closed == Place::metadata) prefixes_.pop_back();
  // People close an unfinished list with an empty object.
  if (closed != Place::event || (size == 0 && is_in_list())) return true;
  if (fields.phase.empty()) {
    return fail(std::string(not_a_trace) + R"(this object has neither "ph" nor "traceEvents")",
                status);
  }
  has_events = true;
  try {
    last_step = trace_.add(fields);
  } catch (const Error& error) {
    return fail(error.what(), status);
  }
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
  return true;
}

bool JsonHandler::take(Text text, bool is_number, Status& status) {
  const std::string_view value = held_.empty() ? std::string_view(text) : held_.append(text);
  switch (place()) {
    case Place::event:
      if (target_ != nullptr) target_->assign(value);
      break;
    case Place::args:
      if (fields.args.size() == limits::entries_per_record)
        return fail("the event has more than 65535 args", status);
      fields.args.push_back({key_, std::string(value), is_number});
      break;
    case Place::async_id: fields.id.assign(value); break;
    case Place::metadata:
    case Place::metadata_list:
      if (trace_.metadata.size() >= limits::metadata_items)
        return fail("the file has more than 65535 items of metadata", status);
      add_metadata(value, is_number);
      break;
    case Place::top:
    case Place::list: return fail(std::string(not_a_trace) + "this value is no object", status);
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
    const std::string name = prefixes_.back().substr(0, limits::metadata_name_bytes) + key_;
    metadata.push_back({name, std::string(text), is_number});
  }
}

bool JsonHandler::fail(std::string cause, Status& status) {
  fault = std::move(cause);
  status = boost::json::error::syntax;
  return false;
}

}  // namespace caliq::trace_event
