#pragma once

#include "calql/ast.hpp"
#include "query/frame/packed_frame.hpp"
#include "query/output/formatter.hpp"

namespace caliq {

/// Takes a result as a frame, with the rows and columns that `FORMAT csv` would print. The query
/// must have been through `for_frame`.
class FrameOutput final : public RecordOutput {
 public:
  std::unique_ptr<Formatter> formatter(const FormatContext& context) override;

  PackedFrame frame;
};

/// The query without its FORMAT, but with the columns that this implies, such as a tree's path.
/// Throws an Error if the format shows something other than rows.
calql::Query for_frame(calql::Query query);

}  // namespace caliq
