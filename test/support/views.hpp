#pragma once

#include <string>

namespace caliq::test {

/// Puts a file that a reader has taken through every view, each of which may refuse it. Throws a
/// std::runtime_error if its counts differ when the reader leaves out what they do not need.
void check_views(const std::string& content);

}  // namespace caliq::test
