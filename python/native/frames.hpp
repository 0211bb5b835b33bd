#pragma once

#include <memory>

#include "query/frame/packed_frame.hpp"

namespace caliq::python {

struct SharedFrame {
  std::shared_ptr<const PackedFrame> packed;
  /// Made when it is first needed. Arrow's consumers hold shares of their own, without the GIL.
  std::shared_ptr<const Frame> unpacked = nullptr;
};

}  // namespace caliq::python
