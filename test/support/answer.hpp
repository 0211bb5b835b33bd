#pragma once

#include <string>
#include <vector>

namespace caliq::test {

/// What a query prints, in this process, for files with these contents, named 0.cali, 1.cali and
/// so on. Throws an Error. Warnings are added to `warnings`, if it is given.
std::string answer(const std::string& query, const std::vector<std::string>& files,
                   unsigned threads = 1, std::vector<std::string>* warnings = nullptr);

}  // namespace caliq::test
