#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "format/catalog.hpp"

namespace caliq::recorder {

/// An attribute as the API knows it. It never changes or moves.
struct Key {
  std::uint32_t id = 0;
  std::string name;
  const Attribute* attribute = nullptr;
  bool is_iteration = false;
  /// Its type, if its values are one thread's alone and no part of the path; else none.
  Type held_type = Type::none;

  [[nodiscard]] Type type() const { return attribute->type; }
  [[nodiscard]] bool is(std::uint32_t properties) const { return attribute->is(properties); }
  [[nodiscard]] bool makes_events() const { return !is(property::skip_events | property::hidden); }
  [[nodiscard]] bool is_process_wide() const;
  [[nodiscard]] unsigned level() const;
};

/// A name and a value that describe a run. Text is in the catalog.
using Global = std::pair<std::string, Value>;

/// What the whole process has defined: attributes, globals, and the catalog behind all records.
/// Any thread may use it. Methods throw an Error for a bad name or past the limit.
class Registry {
 public:
  static constexpr std::size_t most_keys = 1 << 16;

  using Metadata = std::span<const std::pair<const Key*, Value>>;

  Registry();

  /// The existing key, if the name has one.
  const Key& define(std::string_view name, Type type, std::uint32_t properties,
                    Metadata metadata = {});
  const Key& iterations_of(std::string_view loop);

  const Key* find(std::string_view name);
  [[nodiscard]] static const Key* find(std::uint64_t id) {
    return id < most_keys ? keys_by_id[id].load(std::memory_order_acquire) : nullptr;
  }

  Value text(std::string_view text) { return {Type::string, catalog.edit().name(text).cell}; }

  /// A copy of a text in the catalog that ends with a NUL.
  const char* c_string(Value text);

  void set_global(const std::string& name, Value value, Metadata metadata = {});
  Value global(std::string_view name);

  /// Adds to a global that counts.
  void count(const std::string& name, std::uint64_t more);

  /// The process's globals, then `more`.
  Record globals(std::span<const Global> more);

  /// Rises with each change of a global.
  [[nodiscard]] std::uint64_t globals_version() const { return globals_version_; }

  /// Taken before the catalog's.
  std::mutex mutex;
  Catalog catalog;

 private:
  void describe_process();
  const Attribute& make_attribute(std::string_view name, Type type, std::uint32_t properties,
                                  Metadata metadata);
  Value& global_slot(const std::string& name);

  /// Static, so that the pages of unused entries are never touched.
  static inline constinit std::array<std::atomic<const Key*>, most_keys> keys_by_id{};

  std::deque<Key> keys_;
  std::map<std::string_view, const Key*> by_name_;
  std::map<Cell, std::string> c_strings_;
  std::vector<Global> globals_;
  std::map<std::string, std::size_t, std::less<>> global_places_;
  std::map<std::string, const Attribute*> described_;  ///< the globals that have metadata
  std::atomic<std::uint64_t> globals_version_ = 0;
};

/// Made on first use, and never destroyed.
Registry& registry();

/// An attribute for measurements.
const Attribute& metric(std::string_view name, Type type, std::uint32_t properties = 0);

}  // namespace caliq::recorder
