#pragma once

#include <memory>
#include <string>

#include "format/io/bytes.hpp"
#include "format/reader.hpp"

namespace caliq {

/// Each block is a chunk.
std::unique_ptr<Reader> open_compact_reader(std::string name, std::unique_ptr<Bytes> bytes,
                                            Catalog& catalog, const ReadRequest& request);

}  // namespace caliq
