#pragma once

#include <memory>

#include "format/source.hpp"

namespace caliq {

/// Each block is a chunk.
std::unique_ptr<Reader> open_compact_reader(Source source);

}  // namespace caliq
