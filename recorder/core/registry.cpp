#include "recorder/core/registry.hpp"

#include <caliper/common/cali_types.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <caliq/error.hpp>
#include <climits>
#include <set>

#include "recorder/core/clock.hpp"
#include "recorder/core/program_image.hpp"

namespace caliq::recorder {
namespace {

constexpr std::string_view iteration_class = "class.iteration";
constexpr std::uint32_t global_properties =
    property::global | property::skip_events | CALI_ATTR_UNALIGNED | CALI_ATTR_SCOPE_PROCESS;

std::string command_line() {
  std::string text(std::size_t{64} << 10, '\0');
  const int file = open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
  text.resize(std::max<ssize_t>(read(file, text.data(), text.size()), 0));
  if (file >= 0) close(file);
  if (text.ends_with('\0')) text.pop_back();
  std::ranges::replace(text, '\0', ' ');
  return text;
}

}  // namespace

bool Key::is_process_wide() const {
  return (attribute->properties & CALI_ATTR_SCOPE_MASK) == CALI_ATTR_SCOPE_PROCESS;
}

unsigned Key::level() const {
  return (attribute->properties & CALI_ATTR_LEVEL_MASK) / CALI_ATTR_LEVEL_1;
}

Registry::Registry() {
  start_clock();
  map_program_image();
  // In the order of CALIQ_REGION and its like.
  define("region", Type::string, property::nested);
  define("loop", Type::string, property::nested);
  define("phase", Type::string, property::nested | CALI_ATTR_LEVEL_4);
  define("comm.region", Type::string, property::nested | CALI_ATTR_LEVEL_1);
  describe_process();
}

void Registry::describe_process() {
  std::array<char, PATH_MAX> buffer{};
  set_global("cali.caliper.version", text(CALIPER_VERSION));
  set_global("caliq.version", text(CALIQ_VERSION));
  set_global("starttime.sec", Value::of(static_cast<std::uint64_t>(start_time().tv_sec)));
  set_global("starttime.nsec", Value::of(static_cast<std::uint64_t>(start_time().tv_nsec)));
  if (gethostname(buffer.data(), buffer.size() - 1) == 0)
    set_global("hostname", text(buffer.data()));
  if (const ssize_t size = readlink("/proc/self/exe", buffer.data(), buffer.size()); size > 0)
    set_global("executable", text({buffer.data(), static_cast<std::size_t>(size)}));
  set_global("cmdline", text(command_line()));
}

const Attribute& Registry::make_attribute(std::string_view name, Type type,
                                          std::uint32_t properties, Metadata metadata) {
  Catalog::Editor editor = catalog.edit();
  const Node* above = &catalog.builtin(type == Type::pointer ? Catalog::pointer_type_id
                                                             : static_cast<std::size_t>(type));
  for (const auto& [key, value] : metadata) above = editor.node(above, *key->attribute, value);
  above = editor.node(above, *catalog.builtin(Catalog::properties_attribute_id).defines,
                      Value::of(std::int64_t{properties}));
  return *editor.text_node(above, *catalog.builtin(Catalog::name_attribute_id).defines, name)
              ->defines;
}

const Key& Registry::define(std::string_view name, Type type, std::uint32_t properties,
                            Metadata metadata) {
  const std::lock_guard lock(mutex);
  if (const auto known = by_name_.find(name); known != by_name_.end()) return *known->second;
  if (name.empty()) throw Error("an attribute needs a name");
  if (type == Type::none) throw Error("attribute \"" + std::string(name) + "\" needs a type");
  if (keys_.size() == most_keys) throw Error("a program can have at most 65,536 attributes");
  if ((properties & CALI_ATTR_SCOPE_MASK) == 0) properties |= CALI_ATTR_SCOPE_THREAD;

  const Attribute* attribute = &make_attribute(name, type, properties, metadata);
  Key& key =
      keys_.emplace_back(Key{static_cast<std::uint32_t>(keys_.size()), std::string(name), attribute,
                             attribute->carries(catalog.edit().name(iteration_class))});
  if (!key.is(property::global | property::nested) && !key.is_process_wide()) key.held_type = type;
  by_name_.emplace(key.name, &key);
  keys_by_id[key.id].store(&key, std::memory_order_release);
  return key;
}

const Key& Registry::iterations_of(std::string_view loop) {
  const std::pair marker{&define(iteration_class, Type::boolean, property::skip_events),
                         Value{Type::boolean, 1}};
  return define("iteration#" + std::string(loop), Type::int64, property::as_value, {&marker, 1});
}

const Key* Registry::find(std::string_view name) {
  const std::lock_guard lock(mutex);
  const auto known = by_name_.find(name);
  return known != by_name_.end() ? known->second : nullptr;
}

const char* Registry::c_string(Value text) {
  const std::lock_guard lock(mutex);
  return c_strings_.try_emplace(text.cell, text.text()).first->second.c_str();
}

Value& Registry::global_slot(const std::string& name) {
  ++globals_version_;
  const auto [place, is_new] = global_places_.try_emplace(name, globals_.size());
  if (is_new) globals_.emplace_back(name, Value());
  return globals_[place->second].second;
}

void Registry::set_global(const std::string& name, Value value, Metadata metadata) {
  const std::lock_guard lock(mutex);
  if (!metadata.empty())
    described_[name] = &make_attribute(name, value.type, global_properties, metadata);
  global_slot(name) = value;
}

Value Registry::global(std::string_view name) {
  const std::lock_guard lock(mutex);
  const auto place = global_places_.find(name);
  return place != global_places_.end() ? globals_[place->second].second : Value();
}

void Registry::count(const std::string& name, std::uint64_t more) {
  if (more == 0) return;
  const std::lock_guard lock(mutex);
  Value& total = global_slot(name);
  total = Value::of(total.cell + more);
}

Record Registry::globals(std::span<const Global> more) {
  const std::lock_guard lock(mutex);
  Catalog::Editor editor = catalog.edit();
  const Node* chain = nullptr;
  const auto add = [&](const Global& global) {
    const auto& [name, value] = global;
    if (!value) return;
    const auto model = described_.find(name);
    const Attribute& attribute =
        model != described_.end() ? editor.variant_of(*model->second, value.type, global_properties)
                                  : editor.attribute({name, value.type, global_properties});
    chain = editor.node(chain, attribute, value);
  };
  std::set<std::string_view> replaced;
  for (const Global& global : more) replaced.insert(global.first);
  for (const Global& global : globals_) {
    if (!replaced.contains(global.first)) add(global);
  }
  std::ranges::for_each(more, add);
  return {&editor.shape({&chain, 1}, {}), nullptr};
}

Registry& registry() {
  static Registry& instance = *new Registry;
  return instance;
}

const Attribute& metric(std::string_view name, Type type, std::uint32_t properties) {
  return registry().catalog.edit().attribute(
      {name, type, property::as_value | property::skip_events | properties});
}

}  // namespace caliq::recorder
