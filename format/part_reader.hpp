#pragma once

#include "format/reader.hpp"

namespace caliq {

/// Reads `input.part`, after the definitions that come before it. If it does not start at 0, no
/// other input may have been read into the catalog.
std::unique_ptr<Reader> open_part(const Input& input, Catalog& catalog, const ReadRequest& request);

}  // namespace caliq
