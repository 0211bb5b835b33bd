#pragma once

#include <memory>

#include "format/source.hpp"

namespace caliq {

/// How much text a chunk covers: large enough that per-chunk work vanishes, and small enough to
/// stay in a core's cache from scan to aggregation.
inline constexpr std::size_t text_chunk_bytes = 512 << 10;

std::unique_ptr<Reader> open_text_reader(Source source, std::size_t chunk_bytes = text_chunk_bytes);

}  // namespace caliq
