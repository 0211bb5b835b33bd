#include "recorder/config/cookbook.hpp"

#include <algorithm>
#include <caliq/error.hpp>
#include <cstdlib>

#include "calql/diagnostics.hpp"
#include "format/value.hpp"
#include "recorder/config/built_in.hpp"

namespace caliq::recorder {
namespace {

const Spec* find_option(const std::vector<const Spec*>& options, const std::string& name) {
  const auto found =
      std::ranges::find_if(options, [&](const Spec* option) { return option->name == name; });
  return found != options.end() ? *found : nullptr;
}

bool is_lacking(const std::string& name) {
  const std::vector<std::string> names = split(lacking_names, " ");
  return std::ranges::any_of(names, [&](const std::string& known) {
    return known.ends_with('.') ? name.starts_with(known) : name == known;
  });
}

bool is_flag(const Spec& option) {
  return option.type.starts_with("bool");
}

std::string value_of(const Item& item, const Spec& option) {
  if (!item.value && !item.arguments && !is_flag(option)) throw Error(item.name + " needs a value");
  return item.value.value_or(item.arguments.value_or("true"));
}

void check_value(const Spec& option, const std::string& value) {
  const Value number = parse_number(value);
  const bool is_count = number && number.real() >= 0;
  const char* expected = is_flag(option) && !parse_flag(value) ? "true or false"
                         : option.type == "int" && (!is_count || number.type == Type::real)
                             ? "a whole number"
                         : option.type == "double" && !is_count ? "a number"
                                                                : nullptr;
  if (expected != nullptr)
    throw Error(option.name + " takes " + expected + ", not \"" + value + '"');
}

std::string filled(std::string text, const std::string& value) {
  for (std::size_t at = text.find("{}"); at != std::string::npos;
       at = text.find("{}", at + value.size()))
    text.replace(at, 2, value);
  return text;
}

/// The first choice of an option counts.
void choose(Pairs& choices, const Pairs& more) {
  for (const auto& choice : more) {
    const auto is_same = [&](const auto& known) { return known.first == choice.first; };
    if (std::ranges::none_of(choices, is_same)) choices.push_back(choice);
  }
}

void apply(const Spec& spec, const std::string& value, bool is_on, Settings& settings) {
  for (const auto& [name, text] : spec.config) {
    if (is_on || text == "{}") settings.values[name] = filled(text, value);
  }
  if (!is_on) return;
  for (const std::string& service : spec.services)
    settings.values["CALI_SERVICES_ENABLE"] += ',' + service;
  for (const auto& [level, clauses] : spec.queries)
    settings.values[level == "cross" ? "CALI_REPORT_CROSS_CLAUSES" : "CALI_REPORT_CLAUSES"] +=
        ' ' + filled(clauses, value);
}

}  // namespace

Cookbook::Cookbook()
    : specs_{read_specs(built_in_recipes()).recipes, read_specs(built_in_options, true).options} {}

void Cookbook::add(Specs specs) {
  const auto merge = [](std::vector<Spec>& known, std::vector<Spec>& more) {
    for (Spec& spec : more) {
      std::erase_if(known, [&](const Spec& old) { return old.name == spec.name; });
      known.push_back(std::move(spec));
    }
  };
  merge(specs_.recipes, specs.recipes);
  merge(specs_.options, specs.options);
}

void Cookbook::load(const std::string& path) try {
  add(read_specs(read_text_file(path)));
} catch (const Error& error) {
  throw error.at(path);
}

void Cookbook::set_default(const std::string& recipe, const std::string& option,
                           const std::string& value) {
  const Spec* spec = find_recipe(recipe);
  Pairs& defaults = defaults_[spec != nullptr ? spec->name : recipe];
  std::erase_if(defaults, [&](const auto& known) { return known.first == option; });
  defaults.emplace_back(option, value);
}

const Spec* Cookbook::find_recipe(const std::string& name) const {
  for (const Spec& recipe : specs_.recipes) {
    if (recipe.name == name || std::ranges::contains(recipe.aliases, name)) return &recipe;
  }
  return nullptr;
}

std::vector<const Spec*> Cookbook::options_of(const Spec& recipe) const {
  std::vector<const Spec*> options;
  for (const Spec& option : recipe.options) options.push_back(&option);
  for (const Spec& option : specs_.options) {
    // Caliper has fewer categories, which recipes from its users name.
    const std::string wider = option.category == "meter" || option.category == "report" ? "metric"
                              : option.category == "mpi" ? "region"
                                                         : option.category;
    if (std::ranges::contains(recipe.categories, option.category) ||
        std::ranges::contains(recipe.categories, wider))
      options.push_back(&option);
  }
  return options;
}

std::vector<const Spec*> Cookbook::all_options() const {
  std::vector<const Spec*> options;
  for (const Spec& option : specs_.options) options.push_back(&option);
  for (const Spec& recipe : specs_.recipes) {
    for (const Spec& option : recipe.options) options.push_back(&option);
  }
  return options;
}

void Cookbook::read_metadata(const Item& item, Pairs& globals) {
  Pairs from_file;
  std::vector<std::string> keys;
  for (const Item& entry : parse_items(item.arguments.value_or(""))) {
    const std::string value = entry.value.value_or("");
    if (entry.name == "file") {
      from_file = read_pairs(read_text_file(value));
    } else if (entry.name == "keys") {
      keys = split(value, ",");
    } else {
      globals.emplace_back(entry.name, value);
    }
  }
  for (const auto& pair : from_file) {
    if (keys.empty() || std::ranges::contains(keys, pair.first)) globals.push_back(pair);
  }
}

/// What Caliper has is passed over with a note, so that one script serves both.
void Cookbook::reject(const Item& item, const std::vector<const Spec*>& options,
                      const Spec* recipe) {
  if (is_lacking(item.name))
    return notes.push_back(item.name + " is not supported; the rest of the configuration runs");
  if (recipe != nullptr && find_option(all_options(), item.name) != nullptr)
    return notes.push_back(item.name + " has no effect in " + recipe->name);
  const Pairs recipes = recipe == nullptr ? summaries() : Pairs();
  std::vector<std::string_view> names;
  for (const auto& known : recipes) names.push_back(known.first);
  for (const Spec* option : options) names.push_back(option->name);
  throw Error(
      (recipe != nullptr ? recipe->name + " has no option " : "there is no recipe or option ") +
      item.name + calql::suggestion(item.name, names));
}

std::vector<Order> Cookbook::read(const std::string& configuration, Pairs* extras) {
  notes.clear();
  std::vector<Item> wanted;
  for (const Item& item : parse_items(configuration)) {
    if (item.name == "load") {
      for (const std::string& path : parse_words(item.arguments.value_or(item.value.value_or(""))))
        load(path);
    } else if (item.name == "metadata") {
      read_metadata(item, globals_);
    } else if (find_recipe(item.name) != nullptr) {
      if (item.value) throw Error(item.name + " takes its options in parentheses");
      wanted.push_back(item);
    } else if (const Spec* option = find_option(all_options(), item.name)) {
      check_value(*option, value_of(item, *option));
      set_default("", item.name, value_of(item, *option));
    } else if (extras != nullptr && !is_lacking(item.name)) {
      extras->emplace_back(item.name, item.value.value_or(item.arguments.value_or("")));
    } else {
      reject(item, all_options(), nullptr);
    }
  }

  std::vector<Order> orders;
  for (const Item& item : wanted) {
    const Spec& recipe = *find_recipe(item.name);
    const std::vector<const Spec*> options = options_of(recipe);
    Pairs choices;
    Pairs globals = globals_;
    for (const Item& argument : parse_items(item.arguments.value_or(""))) {
      if (argument.name == "metadata") {
        read_metadata(argument, globals);
      } else if (const Spec* option = find_option(options, argument.name)) {
        choose(choices, {{argument.name, value_of(argument, *option)}});
      } else {
        reject(argument, options, &recipe);
      }
    }
    choose(choices, defaults_[recipe.name]);
    choose(choices, defaults_[""]);
    choose(choices, recipe.defaults);
    orders.push_back({recipe.name, cook(recipe, std::move(choices), globals)});
  }
  return orders;
}

Settings Cookbook::cook(const Spec& recipe, Pairs choices, const Pairs& globals) const {
  const std::string global(Settings::global_prefix);
  const std::vector<const Spec*> options = options_of(recipe);
  Settings settings;
  apply(recipe, "{}", true, settings);
  settings.values["CALI_CHANNEL_FLUSH_ON_EXIT"] = "unless-flushed";
  settings.values["CALI_REPORT_IS_RECIPE"] = "true";
  if (const char* counters = std::getenv("CALI_PAPI_COUNTERS"))
    settings.values["CALI_PAPI_COUNTERS"] = counters;
  for (std::size_t i = 0; i < choices.size(); ++i) {
    const auto [name, value] = choices[i];
    const Spec* option = find_option(options, name);
    if (option == nullptr) continue;
    check_value(*option, value);
    const bool is_on = !is_flag(*option) || parse_flag(value) == true;
    apply(*option, value, is_on, settings);
    settings.values[global + "opts:" + name] = value;
    for (const std::string& inherited : option->inherits) {
      if (is_on) choose(choices, {{inherited, "true"}});
    }
  }
  for (const auto& [name, value] : globals) settings.values[global + name] = value;
  return settings;
}

Pairs Cookbook::summaries() const {
  Pairs list;
  for (const Spec& recipe : specs_.recipes) {
    list.emplace_back(recipe.name, recipe.description);
    for (const std::string& alias : recipe.aliases) list.emplace_back(alias, recipe.description);
  }
  std::ranges::sort(list);
  return list;
}

std::string Cookbook::manual(const std::string& name) const {
  constexpr std::size_t column = 36;
  const Spec& recipe = *find_recipe(name);
  std::string text = name + "\n  " + recipe.description + "\n\n";
  for (const Spec* option : options_of(recipe)) {
    std::string line = "  " + option->name +
                       (is_flag(*option)           ? ""
                        : option->type == "string" ? "=TEXT"
                                                   : "=N");
    line.resize(std::max(column, line.size() + 1), ' ');
    text += line + option->description + '\n';
  }
  return text;
}

}  // namespace caliq::recorder
