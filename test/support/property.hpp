#pragma once

#include <functional>
#include <string>

#include "test/support/random_data.hpp"

namespace caliq::test {

/// Calls `property` with `cases` seeds and growing sizes. If it throws, the current test fails with
/// the smallest size that still does. The seeds are fixed unless RC_PARAMS is set, as in
/// RC_PARAMS="seed=7 max_success=10000".
void check_property(const std::function<void(Random& random)>& property, int cases = 100);

/// Throws, with the first line that differs, unless the two are equal.
void require_same(const std::string& actual, const std::string& expected,
                  const std::string& context = {});

}  // namespace caliq::test
