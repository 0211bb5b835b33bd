#pragma once

#include <string>
#include <string_view>

namespace caliq {

/// The text of a help topic. Throws an Error that lists the topics if there is no such one.
std::string help_on(std::string_view topic);

/// The names of the topics, joined by commas.
std::string help_topics();

/// Every topic, for the manual page.
std::string all_help();

}  // namespace caliq
