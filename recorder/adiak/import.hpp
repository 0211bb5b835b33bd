#pragma once

// The values that a program has given to Adiak become globals. This must run `guarded`.

#include <string>

namespace caliq::recorder {

/// Adds to the categories that are imported, from a list such as "2,3". Throws an Error.
void want_adiak_categories(const std::string& list);

/// Takes the values as they are now. Without Adiak in the program, nothing happens.
void import_from_adiak();

}  // namespace caliq::recorder
