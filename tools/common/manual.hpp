#pragma once

// Made from a tool's own options, so that they cannot fall behind.

#include <CLI/App.hpp>
#include <string>

namespace caliq {

/// A manual page in roff. `appendix` is plain text for its end.
std::string manual_page(const CLI::App& app, const std::string& appendix);

std::string bash_completion(const CLI::App& app);

}  // namespace caliq
