#pragma once

#include "calql/ast.hpp"
#include "query/output/formatter.hpp"

namespace caliq {

/// Whether the format shows one value by path, and so needs no SELECT.
bool is_picture(const Format& format);

/// The query with what such a format leaves unsaid: the value is `time`, and it is summed by path.
calql::Query complete_picture(calql::Query query, const Format& format);

}  // namespace caliq
