#pragma once

#include "recorder/config/settings.hpp"
#include "recorder/config/specs.hpp"
#include "recorder/config/syntax.hpp"

namespace caliq::recorder {

/// A channel to make.
struct Order {
  std::string name;
  Settings settings;
};

/// The recipes and options that one ConfigManager knows, and its default values. Methods throw an
/// Error.
class Cookbook {
 public:
  Cookbook();

  /// A spec replaces an earlier one of its name.
  void add(Specs specs);
  void load(const std::string& path);

  /// For one recipe, or for all if `recipe` is empty.
  void set_default(const std::string& recipe, const std::string& option, const std::string& value);

  /// The channels that a configuration string asks for. Its `load` commands and its options
  /// outside any recipe last. What is unknown goes to `extras`, if that is given.
  std::vector<Order> read(const std::string& configuration, Pairs* extras = nullptr);

  /// What caliq lacks of the last `read`, as messages.
  std::vector<std::string> notes;

  [[nodiscard]] const Spec* find_recipe(const std::string& name) const;

  /// Each recipe, under each of its names.
  [[nodiscard]] Pairs summaries() const;
  [[nodiscard]] std::string manual(const std::string& name) const;

 private:
  [[nodiscard]] std::vector<const Spec*> options_of(const Spec& recipe) const;
  [[nodiscard]] std::vector<const Spec*> all_options() const;
  void read_metadata(const Item& item, Pairs& globals);
  void reject(const Item& item, const std::vector<const Spec*>& options, const Spec* recipe);
  [[nodiscard]] Settings cook(const Spec& recipe, Pairs choices, const Pairs& globals) const;

  Specs specs_;
  std::map<std::string, Pairs> defaults_;
  Pairs globals_;
};

}  // namespace caliq::recorder
