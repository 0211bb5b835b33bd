#pragma once

// Recipes and options as JSON describes them.

#include <map>
#include <string>
#include <vector>

namespace caliq::recorder {

using Pairs = std::vector<std::pair<std::string, std::string>>;

/// A recipe or an option: what it adds to a channel's settings. In an option's, `{}` stands for
/// its value.
struct Spec {
  std::string name;
  std::string description;
  std::vector<std::string> services;  ///< `-name` takes one away
  Pairs config;

  // Of an option.
  std::string type = "bool";
  std::string category;
  std::vector<std::string> inherits;
  std::map<std::string, std::string> queries;  ///< clauses, by level: local or cross

  // Of a recipe.
  std::vector<std::string> aliases;
  std::vector<std::string> categories;  ///< of the shared options that it takes
  Pairs defaults;
  std::vector<Spec> options;
};

struct Specs {
  std::vector<Spec> recipes;
  std::vector<Spec> options;
};

/// One spec, a list of them, or an object with the lists "configs" and "options". Throws an Error.
Specs read_specs(std::string_view json, bool are_options = false);

/// The members of a JSON object. Throws an Error.
Pairs read_pairs(std::string_view json);

}  // namespace caliq::recorder
