#include "query/expression/pattern.hpp"

#include <re2/re2.h>

#include <caliq/error.hpp>
#include <memory>

namespace caliq {

Pattern regular_expression(std::string_view source) {
  RE2::Options options;
  options.set_log_errors(false);
  options.set_dot_nl(true);
  const auto expression = std::make_shared<const RE2>(std::string(source), options);
  if (!expression->ok()) throw Error("the pattern is not valid: " + expression->error());
  return [expression](std::string_view text) {
    return RE2::PartialMatch({text.data(), text.size()}, *expression);
  };
}

Pattern like_pattern(std::string_view source) {
  std::string expression = "\\A";
  for (std::size_t i = 0; i < source.size(); ++i) {
    if (source[i] == '%' || source[i] == '_') {
      expression += source[i] == '%' ? "\\C*" : ".";
    } else {
      if (source[i] == '\\' && i + 1 < source.size()) ++i;
      expression += RE2::QuoteMeta({&source[i], 1});
    }
  }
  return regular_expression(expression + "\\z");
}

}  // namespace caliq
