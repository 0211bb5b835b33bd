#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <map>

#include "format/support/id_table.hpp"
#include "query/profiles/profiles.hpp"

namespace caliq {

/// Gathers the columns and the texts of Profiles, one run after another.
class ProfileColumns {
 public:
  ProfileColumns(Profiles& profiles, bool uses_native_names)
      : profiles_(profiles), uses_native_names_(uses_native_names) {}

  /// The column of an attribute in this run, which is about to get the values of `records`.
  std::uint32_t open(const Attribute& attribute, std::size_t records);

  /// Immediate numbers add up, a row keeps a node's number if its records agree, and texts collect.
  void add(std::uint32_t column, std::size_t row, Value value, bool is_immediate);

  /// The run had so many records, and has none for its rows from `first_empty` on.
  /// Gives its schema.
  std::uint32_t end_run(std::size_t records, std::size_t first_empty);

  void finish();

  /// The index of a text in Profiles::texts.
  std::uint32_t text(std::string_view text);

 private:
  struct Growing {
    std::vector<Type> types;  ///< by row; `usr` where the records disagree
    bool is_real = false;
    Name owner;               ///< in this run
    std::size_t records = 0;  ///< likewise
  };

  std::uint32_t column_titled(std::string_view title);
  std::uint32_t with_text(std::optional<std::uint32_t> set, std::string_view text);
  void make_room(std::uint32_t column, std::size_t rows);

  Profiles& profiles_;
  bool uses_native_names_;
  std::vector<Growing> growing_;
  Profiles::Schema schema_;
  IdTable<std::optional<std::uint32_t>> usual_columns_;  ///< by attribute
  std::map<std::string, std::uint32_t, std::less<>> by_title_;
  std::map<Profiles::Schema, std::uint32_t> schemas_;
  boost::unordered_flat_map<std::string, std::uint32_t> texts_;
  std::map<std::vector<std::uint32_t>, std::uint32_t> text_sets_;
};

}  // namespace caliq
