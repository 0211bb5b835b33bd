#include "format/support/fill_in.hpp"

namespace caliq {

std::string fill_in_erased(fmt::string_view pattern, fmt::format_args values) {
  return fmt::vformat(pattern, values);
}

}  // namespace caliq
