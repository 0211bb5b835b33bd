#pragma once

// Chooses the reader for an input. To add one, add a row to the table in encodings.cpp.

#include <memory>
#include <string>
#include <vector>
#include "format/source.hpp"

namespace caliq {

/// Opens an input in whichever encoding and compression its first bytes show. See Source::is_brief.
std::unique_ptr<Reader> open_reader(const Input& input, Catalog& catalog,
                                    const ReadRequest& request, bool is_brief = false);

/// The same for bytes that are open, such as Chunk::rest.
std::unique_ptr<Reader> open_reader(Source source);

/// A file's name without the suffixes of its compression and its encoding.
std::string_view without_data_suffix(std::string_view name);

/// The files under a directory that a reader takes; see `files_under`. Throws if there are none.
std::vector<std::string> data_files_under(const std::string& directory);

}  // namespace caliq
