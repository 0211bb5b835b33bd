#pragma once

#include <algorithm>
#include <utility>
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

  /// Where names are expected: among `columns` and what the query has added, or else in the inputs.
  struct Offer {
    std::optional<OfferedColumns> columns;
    std::vector<Name> added = {};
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
  void exempt(Name name);

  /// Gives the one before.
  Offer change_offer(Offer offer) { return std::exchange(offer_, std::move(offer)); }

  /// `named` is what the word stands for beside a number, if anything.
  void note_comparison(Name subject, const std::string& word, Name named);

  /// Gives what `bind` does, without what it would expect.
  auto without_expecting(const auto& bind) {
    const std::size_t before = plan_.expectations.size();
    auto result = bind();
    plan_.expectations.resize(before);
    return result;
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
  [[nodiscard]] bool is_given(Name name) const;

  Catalog& catalog_;
  Plan& plan_;
  std::vector<Name> names_;
  std::vector<Name> defined_;
  std::vector<Name> exempt_;
  Offer offer_;
  std::optional<TimePlan> time_;
};

}  // namespace caliq
