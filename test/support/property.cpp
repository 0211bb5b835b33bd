#include "test/support/property.hpp"

#include <gtest/gtest.h>

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"  // it uses what C++23 deprecates
#include <rapidcheck.h>
#pragma GCC diagnostic pop

#include <algorithm>
#include <cstdlib>
#include <sstream>

namespace caliq::test {

void check_property(const std::function<void(Random&)>& property, int cases) {
  rc::detail::TestParams parameters;
  parameters.seed = 1;
  // A case takes ten times as long under a sanitizer.
  parameters.maxSuccess = CALIQ_IS_SANITIZED ? std::max(cases / 3, std::min(cases, 2)) : cases;
  if (std::getenv("RC_PARAMS") != nullptr) parameters = rc::detail::configuration().testParams;
  const auto attempt = [&] {
    const auto seed = *rc::gen::noShrink(rc::gen::resize(100, rc::gen::arbitrary<std::uint64_t>()));
    Random random(seed, *rc::gen::inRange<std::size_t>(0, 100));
    property(random);
  };
  const auto result = rc::detail::checkTestable(attempt, rc::detail::TestMetadata(), parameters);
  if (result.is<rc::detail::SuccessResult>()) return;
  std::ostringstream report;
  rc::detail::printResultMessage(result, report);
  ADD_FAILURE() << report.str();
}

void require_same(const std::string& actual, const std::string& expected,
                  const std::string& context) {
  if (actual == expected) return;
  const auto difference = std::ranges::mismatch(actual, expected).in1;
  const std::string same(actual.begin(), difference);
  const auto line_of = [begin = same.rfind('\n') + 1](const std::string& text) {
    return text.substr(begin, text.find('\n', begin) - begin);
  };
  throw std::runtime_error(
      "line " + std::to_string(std::count(same.begin(), same.end(), '\n') + 1) + " is\n  " +
      line_of(actual) + "\nbut should be\n  " + line_of(expected) + "\n" + context);
}

}  // namespace caliq::test
