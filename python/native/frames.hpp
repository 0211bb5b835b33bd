#pragma once

#include <memory>

#include "query/frame/frame.hpp"

namespace caliq::python {

/// Python holds a share of a frame, so that Arrow's consumers can hold theirs without the GIL.
struct SharedFrame {
  std::shared_ptr<const Frame> frame;
};

}  // namespace caliq::python
