#pragma once

// The columns of a result that goes to another program, whether as text or as a frame.

#include <string>
#include <vector>

#include "query/fields.hpp"

namespace caliq {

/// The list of SELECT; or under `*`, what records of this shape have, with the path first.
std::vector<Shown> typed_columns(const Shape& shape, const Selection& selection);

/// The path, under its alias if it has one.
Shown path_column(const Selection& selection);

/// No two are the same.
std::vector<std::string> distinct_titles(const std::vector<Shown>& columns);

/// A field for each column, without a slot or levels where records of this shape have no value.
std::vector<Field> typed_fields(const Shape& shape, const std::vector<Shown>& columns);

/// The value of a field that has levels; none if it is their joined text.
Value typed_value(const Shown& column, const Field& field);

}  // namespace caliq
