#pragma once

#include <functional>
#include <thread>

namespace caliq {

/// A thread that starts at once, on another core than the caller's. Throws as std::jthread does.
std::jthread start_helper(std::function<void()> work);

}  // namespace caliq
