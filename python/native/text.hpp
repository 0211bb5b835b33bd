#pragma once

// From Python's text to the engine's bytes. Surrogates stand for bytes that are not UTF-8.

#include <string>
#include <vector>

#include "python/native/module.hpp"

namespace caliq::python {

std::string encode_text(nb::handle text);

/// The same for the C interface, which cannot take a NUL.
std::string encode_name(nb::handle text);

std::string encode_path(nb::handle path);
std::vector<std::string> encode_paths(const nb::list& paths);

inline nb::bytes bytes_of(std::string_view bytes) {
  return nb::bytes(bytes.data(), bytes.size());
}

inline std::string string_of(const nb::bytes& bytes) {
  return {bytes.c_str(), bytes.size()};
}

}  // namespace caliq::python
