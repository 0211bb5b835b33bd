#pragma once

#include <algorithm>
#include <vector>

#include "query/bind/plan.hpp"

namespace caliq {

/// Keeps track of the names that a query reads and defines, and from that fills in what the plan
/// asks of the readers and what it expects of the inputs.
class Scope {
 public:
  enum class Use : std::uint8_t {
    value,
    presence,  ///< only whether a record has it
  };

  Scope(Catalog& catalog, Plan& plan) : catalog_(catalog), plan_(plan) {}

  Name name(std::string_view text) { return names_.emplace_back(catalog_.edit().name(text)); }

  /// All that the query has mentioned.
  [[nodiscard]] const std::vector<Name>& names() const { return names_; }

  /// A name that the query gives a value.
  Name define(std::string_view text);
  [[nodiscard]] bool is_defined(Name name) const;

  /// A name that the query reads from records, or from their run.
  Name read(std::string_view text, Use use = Use::value);

  /// A column that is read if it is there, but is never a global.
  Name read_column(std::string_view text);

  /// A name that the inputs need not have, though the query does not yet define it.
  void exempt(Name name) {
    exempt_.push_back(name);
    added_since_subquery_.push_back(name);
  }

  /// From here on, names are expected among these.
  void narrow_to(SubqueryColumns columns) {
    subquery_ = std::move(columns);
    added_since_subquery_.clear();
  }

  void note_comparison(WordComparison comparison) {
    plan_.word_comparisons.push_back(std::move(comparison));
  }

  /// Asks for a warning about `text` if no input has it or any of the `alternatives`.
  void expect(const std::string& text, std::vector<Name> alternatives = {});

  /// Set once a query has read `time`.
  [[nodiscard]] const std::optional<TimePlan>& time() const { return time_; }

  Name read_expected(const std::string& text) {
    expect(text);
    return read(text);
  }

 private:
  void define_time();

  Catalog& catalog_;
  Plan& plan_;
  std::vector<Name> names_;
  std::vector<Name> defined_;
  std::vector<Name> exempt_;
  std::optional<SubqueryColumns> subquery_;
  std::vector<Name> added_since_subquery_;
  std::optional<TimePlan> time_;
};

}  // namespace caliq
