#pragma once

#include "format/io/bytes.hpp"
#include "format/reader.hpp"

namespace caliq {

/// Reads a directory of TAU profiles as one run, with a chunk for each thread.
std::unique_ptr<Reader> open_tau_directory(const std::string& path, const ReadRequest& request);

/// The same for one profile alone.
std::unique_ptr<Reader> open_tau_file(const std::string& name, std::shared_ptr<Bytes> bytes,
                                      const ReadRequest& request);

}  // namespace caliq
