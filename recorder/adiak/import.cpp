#include "recorder/adiak/import.hpp"

#include <sys/time.h>

#include <caliq/error.hpp>
#include <cstdlib>
#include <set>

#include "recorder/adiak/tool_interface.hpp"
#include "recorder/config/syntax.hpp"
#include "recorder/core/guest.hpp"
#include "recorder/core/registry.hpp"

namespace caliq::recorder {
namespace {

using namespace adiak;

/// Under the registry's mutex, and never destroyed.
std::set<std::int64_t>& wanted_categories() {
  static auto& categories = *new std::set<std::int64_t>;
  return categories;
}

bool is_wanted(int category) {
  const std::lock_guard lock(registry().mutex);
  return wanted_categories().contains(category) || wanted_categories().contains(any);
}

/// No value if it is not a number.
Value number_in(Datum datum, Kind kind) {
  switch (kind) {
    case Kind::signed_int: return Value::of(std::int64_t{datum.as_int});
    case Kind::signed_long: return Value::of(std::int64_t{datum.as_long});
    case Kind::signed_long_long: return Value::of(std::int64_t{datum.as_long_long});
    case Kind::unsigned_int: return Value::of(std::uint64_t{static_cast<unsigned>(datum.as_int)});
    case Kind::unsigned_long:
      return Value::of(std::uint64_t{static_cast<unsigned long>(datum.as_long)});
    case Kind::unsigned_long_long: return Value::of(static_cast<std::uint64_t>(datum.as_long_long));
    case Kind::date:
      return {datum.as_long < 0 ? Type::int64 : Type::uint64, static_cast<Cell>(datum.as_long)};
    case Kind::real: return Value::of(datum.as_double);
    case Kind::timeval: {
      const auto& time = *static_cast<const timeval*>(datum.pointer);
      return Value::of(
          (static_cast<double>(time.tv_sec) * 1e6 + static_cast<double>(time.tv_usec)) / 1e6);
    }
    default: return {};
  }
}

std::string spelled(Datum datum, const Datatype& type);

std::string joined(Datum datum, const Datatype& type, char separator) {
  const bool is_recent = adiak_get_subval != nullptr;
  // Its C and C++ interfaces stored them in two ways that a tool cannot tell apart.
  if (!is_recent && type.kind == Kind::range) throw Error("a range needs Adiak 0.4 or later");
  const int count = is_recent ? adiak_num_subvals(&type) : type.elements;
  std::string text;
  for (int i = 0; i < count; ++i) {
    const Datatype* subtype = type.subtypes[type.kind == Kind::tuple ? i : 0];
    Datum element{};
    if (!is_recent) {
      element = datum.elements[i];
    } else if (adiak_get_subval(&type, &datum, i, &subtype, &element) != 0) {
      throw Error("Adiak cannot give its element " + std::to_string(i));
    }
    if (i > 0) text += separator;
    text += spelled(element, *subtype);
  }
  return text;
}

/// Containers have Caliper's spelling, which Thicket and Spot take apart.
std::string spelled(Datum datum, const Datatype& type) {
  if (const Value number = number_in(datum, type.kind)) return to_string(number);
  switch (type.kind) {
    case Kind::version:
    case Kind::string:
    case Kind::category_string:
    case Kind::path:
    case Kind::json: return datum.pointer != nullptr ? static_cast<const char*>(datum.pointer) : "";
    case Kind::range: return joined(datum, type, '-');
    case Kind::set: return '[' + joined(datum, type, ',') + ']';
    case Kind::list: return '{' + joined(datum, type, ',') + '}';
    case Kind::tuple: return '(' + joined(datum, type, ',') + ')';
    default:
      throw Error("its type, " + std::to_string(static_cast<int>(type.kind)) + ", is unknown");
  }
}

/// Adiak calls it, so no exception may leave.
void import_value(const char* name, int category, const char* subcategory, const Datum* datum,
                  const Datatype* type, void* /*context*/) try {
  if (!is_wanted(category)) return;
  Registry& all = registry();
  const Value number = number_in(*datum, type->kind);
  const Value value = number ? number : all.text(spelled(*datum, *type));
  const std::unique_ptr<char, void (*)(void*)> type_name(adiak_type_to_string(type, 1), std::free);
  const auto item = [&](const char* key, Value content) {
    return std::pair(&all.define(key, content.type, property::skip_events), content);
  };
  const bool has_subcategory = subcategory != nullptr && *subcategory != '\0';
  all.set_global(
      name, value,
      std::array{item("adiak.type", all.text(type_name ? type_name.get() : "")),
                 item("adiak.category", Value::of(std::int64_t{category})),
                 item("adiak.subcategory", all.text(has_subcategory ? subcategory : "none"))});
} catch (const std::exception& error) {
  say_once(std::string("Adiak's value \"") + name + "\" is left out: " + error.what());
}

/// Adiak announces `adiak_clean` before it frees its values, so output that comes later has them.
/// Listening on all ranks would change the collective calls that Adiak makes, and listening after
/// a clean would crash it.
[[gnu::constructor]] void listen_for_clean() {
  if (adiak_register_cb == nullptr) return;
  const Receiver on_control = [](const char* name, auto...) {
    if (std::string_view(name) == "clean") guarded(import_from_adiak);
  };
  adiak_register_cb(interface_version, control, on_control, 0, nullptr);
}

}  // namespace

void want_adiak_categories(const std::string& list) {
  for (const std::string& word : split(list, ",+")) {
    const std::optional<Cell> category = parse_cell(Type::int64, word);
    if (!category) throw Error("a category of Adiak is a whole number, not " + word);
    const std::lock_guard lock(registry().mutex);
    wanted_categories().insert(static_cast<std::int64_t>(*category));
  }
}

void import_from_adiak() {
  if (adiak_list_namevals != nullptr)
    adiak_list_namevals(interface_version, any, import_value, nullptr);
}

}  // namespace caliq::recorder
